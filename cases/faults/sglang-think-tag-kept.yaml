# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/sglang-think-tag-kept
title: A think tag that follows a line break is not part of the reasoning
tags:
  - fault
source: conform minimize of glm/reasoned-answer
format: glm
request:
  messages:
    - role: user
      content: Hi
  chat_template_kwargs:
    thinking: true
    enable_thinking: true
thinking_open: false
output: |-
  
  <think>OK</think>
  OK
expect:
  content: OK
  reasoning_content: OK
  tool_calls: []
  finish_reason: stop
