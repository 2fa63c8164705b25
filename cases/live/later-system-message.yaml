# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: live/later-system-message
title: A system message after the user's reaches the model
tags:
  - live
request:
  messages:
    - role: system
      content: Keep your answers short.
    - role: user
      content: When is the next train from the nearest station?
    - role: system
      content: You help in a household. The nearest station is Leiden.
  tools:
    - type: function
      function:
        name: next_train
        description: The next departure from a station
        parameters:
          type: object
          properties:
            station:
              type: string
          required:
            - station
    - type: function
      function:
        name: set_oven
        description: Heat the oven
        parameters:
          type: object
          properties:
            celsius:
              type: integer
          required:
            - celsius
  max_tokens: 2048
expect:
  tool_calls:
    - name: next_train
      arguments:
        station:
          $contains: Leiden
  finish_reason: tool_calls
