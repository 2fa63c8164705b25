# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: deepseek-v3.1/text-and-two-calls
title: Text, then two calls in one block
tags:
  - variant
format: deepseek-v3.1
request:
  messages:
    - role: user
      content: When is the next train from Leiden?
  tools:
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
  parallel_tool_calls: true
thinking_open: false
output: 'On it.<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>set_oven<｜tool▁sep｜>{"celsius": 180}<｜tool▁call▁end｜><｜tool▁call▁begin｜>next_train<｜tool▁sep｜>{"station": "Leiden"}<｜tool▁call▁end｜><｜tool▁calls▁end｜>'
expect:
  content: On it.
  reasoning_content: ""
  tool_calls:
    - name: set_oven
      arguments:
        celsius: 180
    - name: next_train
      arguments:
        station: Leiden
