# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/ollama-answer-in-thinking
title: The answer after a tool's result is content
tags:
  - fault
source: conform minimize of deepseek-v3.1/later-turn-answer
format: deepseek-v3.1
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
