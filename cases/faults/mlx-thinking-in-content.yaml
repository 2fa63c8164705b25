# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/mlx-thinking-in-content
title: Mistral's thinking is not part of the answer
tags:
  - fault
source: cut down from mistral/reasoned-answer
format: mistral
request:
  messages:
    - role: user
      content: Hi
thinking_open: false
output: "[THINK]So[/THINK]OK"
expect:
  content: OK
  reasoning_content: So
  tool_calls: []
  finish_reason: stop
