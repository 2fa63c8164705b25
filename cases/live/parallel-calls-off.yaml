# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: live/parallel-calls-off
title: One call a turn, when parallel_tool_calls is false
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
  parallel_tool_calls: false
  max_tokens: 2048
expect:
  tool_calls:
    - name:
        $one_of:
          - next_train
          - set_oven
  finish_reason: tool_calls
