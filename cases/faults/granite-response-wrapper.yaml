# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/granite-response-wrapper
title: The response wrapper is no part of an answer
tags:
  - fault
source: conform minimize of granite/reasoned-answer
format: granite
template: ibm-granite-granite-3.3-2B-Instruct.jinja
request:
  messages:
    - role: user
      content: Hi
  chat_template_kwargs:
    thinking: true
    enable_thinking: true
thinking_open: false
output: <response>OK</response>
expect:
  content: OK
  reasoning_content: ""
  tool_calls: []
  finish_reason: stop
