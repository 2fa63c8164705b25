# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: live/reasoning-before-call
title: Any reasoning stays apart from the call that follows it
tags:
  - live
request:
  messages:
    - role: user
      content: The recipe says 356 degrees Fahrenheit. Work out what that is in Celsius, and heat the oven to it.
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
