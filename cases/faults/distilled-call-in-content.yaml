# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/distilled-call-in-content
title: A call of the distilled Llama model is a call
tags:
  - fault
source: conform minimize of deepseek-r1/one-call
format: deepseek-r1
template: deepseek-ai-DeepSeek-R1-Distill-Llama-8B.jinja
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
  {}
  ```<｜tool▁call▁end｜><｜tool▁calls▁end｜>
expect:
  content: ""
  reasoning_content: OK
  tool_calls:
    - name: next_train
      arguments: {}
  finish_reason: tool_calls
