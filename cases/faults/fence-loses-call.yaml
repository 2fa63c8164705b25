# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/fence-loses-call
title: A call whose code fence closes on the same line is a call
tags:
  - fault
source: conform minimize of deepseek-r1/fence-on-same-line
format: deepseek-r1
request:
  messages:
    - role: user
      content: Hi
  tools:
    - type: function
      function:
        name: next_train
        description: A tool
        parameters:
          type: object
          properties: {}
  chat_template_kwargs:
    thinking: true
    enable_thinking: true
thinking_open: true
output: |-
  OK
  </think>

  <｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>next_train
  ```json
  {}```<｜tool▁call▁end｜><｜tool▁calls▁end｜>
expect:
  tool_calls:
    - name: next_train
      arguments: {}
