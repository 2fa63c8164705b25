# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: live/integer-argument
title: A number arrives as a number
tags:
  - live
request:
  messages:
    - role: user
      content: Heat the oven to 180 degrees Celsius.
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
    - name: set_oven
      arguments:
        celsius: 180
  finish_reason: tool_calls
