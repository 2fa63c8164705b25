# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/minimax-m3-call-fails
title: A MiniMax M3 call gives no error
tags:
  - fault
source: conform minimize of template/one-call
format: minimax-m3
template: MiniMax-M3.jinja
request:
  messages:
    - role: user
      content: Hi
  tools:
    - type: function
      function:
        name: next_train
        description: A tool
        parameters:
          type: object
          properties:
            station:
              type: string
  chat_template_kwargs:
    thinking: false
    enable_thinking: false
thinking_open: false
output: |-
  </mm:think>]<]minimax[>[<tool_call>
  ]<]minimax[>[<invoke name="next_train">]<]minimax[>[</invoke>
  ]<]minimax[>[</tool_call>
expect:
  content: ""
  reasoning_content: ""
  tool_calls:
    - name: next_train
      arguments: {}
  finish_reason: tool_calls
