# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/history-encoded-twice-deepseek
title: The arguments of an earlier call are encoded once
tags:
  - fault
source: conform minimize of deepseek-v3.1/later-turn-answer
format: deepseek-v3.1
template: deepseek-ai-DeepSeek-V3.1.jinja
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
output: OK
expect:
  content: OK
  reasoning_content: ""
  tool_calls: []
  finish_reason: stop
