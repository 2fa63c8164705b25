# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/spelt-out-marker
title: A marker that comes in several tokens still streams
tags:
  - fault
source: conform minimize of command-r7b/plain-answer
format: command-r7b
request:
  messages:
    - role: user
      content: Hi
thinking_open: false
output: <|START_RESPONSE|>OK<|END_RESPONSE|>
expect:
  content: OK
  reasoning_content: ""
  tool_calls: []
  finish_reason: stop
