# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: deepseek-v3.1/parallel-calls
title: Two calls in one turn
tags:
  - call
  - parallel
format: deepseek-v3.1
request:
  messages:
    - role: user
      content: Find the next train from Leiden, and heat the oven to 180.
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
thinking_open: false
output: '<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>next_train<｜tool▁sep｜>{"station": "Leiden"}<｜tool▁call▁end｜><｜tool▁call▁begin｜>set_oven<｜tool▁sep｜>{"celsius": 180}<｜tool▁call▁end｜><｜tool▁calls▁end｜>'
expect:
  reasoning_content: ""
  content: ""
  tool_calls:
    - name: next_train
      arguments:
        station: Leiden
    - name: set_oven
      arguments:
        celsius: 180
  finish_reason: tool_calls
