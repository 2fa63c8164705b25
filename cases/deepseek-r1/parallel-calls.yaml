# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: deepseek-r1/parallel-calls
title: Two calls in one turn
tags:
  - call
  - parallel
format: deepseek-r1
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
  chat_template_kwargs:
    thinking: true
    enable_thinking: true
thinking_open: true
output: |-
  That is simple.
  </think>

  <｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>next_train
  ```json
  {"station": "Leiden"}
  ```<｜tool▁call▁end｜>
  <｜tool▁call▁begin｜>function<｜tool▁sep｜>set_oven
  ```json
  {"celsius": 180}
  ```<｜tool▁call▁end｜><｜tool▁calls▁end｜>
expect:
  reasoning_content: That is simple.
  content: ""
  tool_calls:
    - name: next_train
      arguments:
        station: Leiden
    - name: set_oven
      arguments:
        celsius: 180
  finish_reason: tool_calls
