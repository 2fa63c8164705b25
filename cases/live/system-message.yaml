# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: live/system-message
title: A call uses what the system message says
tags:
  - live
request:
  messages:
    - role: system
      content: You help in a household. The nearest station is Leiden.
    - role: user
      content: When is the next train from the nearest station?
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
