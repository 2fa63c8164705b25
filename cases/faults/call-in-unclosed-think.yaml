# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/call-in-unclosed-think
title: A call in a think block that never closes is a call
tags:
  - fault
source: conform minimize of deepseek-v3.1/call-in-unclosed-think
format: deepseek-v3.1
template: deepseek-ai-DeepSeek-V3.1.jinja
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
output: OK<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>next_train<｜tool▁sep｜>{}<｜tool▁call▁end｜><｜tool▁calls▁end｜>
expect:
  tool_calls:
    - name: next_train
      arguments: {}
