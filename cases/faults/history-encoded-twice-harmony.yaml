# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/history-encoded-twice-harmony
title: The arguments of an earlier call are encoded once
tags:
  - fault
source: conform minimize of harmony/later-turn-answer
format: harmony
template: openai-gpt-oss-120b.jinja
request:
  messages:
    - role: user
      content: Hi
    - role: assistant
      content: ""
      tool_calls:
        - id: Rt4nV8cW0
          type: function
          function:
            name: next_train
            arguments: '{"station":"a"}'
    - role: tool
      tool_call_id: Rt4nV8cW0
      content: Hi
thinking_open: false
output: <|channel|>final<|message|>OK
expect:
  content: OK
  reasoning_content: ""
  tool_calls: []
  finish_reason: stop
