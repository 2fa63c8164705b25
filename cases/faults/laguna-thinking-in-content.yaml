# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/laguna-thinking-in-content
title: Thinking that the prompt opened is reasoning
tags:
  - fault
source: conform minimize of template/reasoned-answer
format: glm
template: poolside-Laguna-XS-2.1.jinja
request:
  messages:
    - role: user
      content: Hi
  chat_template_kwargs:
    thinking: true
    enable_thinking: true
thinking_open: true
output: OK</think>OK
expect:
  content: OK
  reasoning_content: OK
  tool_calls: []
  finish_reason: stop
