# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: deepseek-r1/no-arguments
title: A call with no arguments
tags:
  - call
  - no-arguments
format: deepseek-r1
request:
  messages:
    - role: user
      content: Which alarms are set?
  tools:
    - type: function
      function:
        name: list_alarms
        description: List all alarms
        parameters:
          type: object
          properties: {}
  chat_template_kwargs:
    thinking: true
    enable_thinking: true
thinking_open: true
output: |-
  That is simple.
  </think>

  <｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>list_alarms
  ```json
  {}
  ```<｜tool▁call▁end｜><｜tool▁calls▁end｜>
expect:
  reasoning_content: That is simple.
  content: ""
  tool_calls:
    - name: list_alarms
      arguments: {}
  finish_reason: tool_calls
