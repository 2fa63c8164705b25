# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: live/parallel-calls
title: Two calls in one turn
tags:
  - live
request:
  messages:
    - role: user
      content: "Do both now, in one turn: find the next train from Leiden, and heat the oven to 180 degrees Celsius."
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
  parallel_tool_calls: true
  max_tokens: 2048
expect:
  tool_calls:
    - name: next_train
      arguments:
        station:
          $contains: Leiden
    - name: set_oven
      arguments:
        celsius: 180
  finish_reason: tool_calls
