# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/end-token-in-answer
title: The end token is no part of an answer
tags:
  - fault
source: conform minimize of deepseek-r1/plain-answer
format: deepseek-r1
template: deepseek-ai-DeepSeek-R1-Distill-Qwen-32B.jinja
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
