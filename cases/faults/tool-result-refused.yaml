# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/tool-result-refused
title: A request that ends in a tool result is answered
tags:
  - fault
source: conform minimize of deepseek-dsml/later-turn-call
format: deepseek-dsml
template: deepseek-ai-DeepSeek-V3.2.jinja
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
            arguments: "{}"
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
