# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/string-becomes-number
title: A string of digits stays a string
tags:
  - fault
source: conform minimize of minimax-m2/string-like-number
format: minimax-m2
template: MiniMax-M2.jinja
request:
  messages:
    - role: user
      content: Hi
  tools:
    - type: function
      function:
        name: unlock_door
        description: A tool
        parameters:
          type: object
          properties:
            pin:
              type: string
  chat_template_kwargs:
    thinking: true
    enable_thinking: true
thinking_open: true
output: |-
  OK
  </think>

  <minimax:tool_call>
  <invoke name="unlock_door">
  <parameter name="pin">4071</parameter>
  </invoke>
  </minimax:tool_call>
expect:
  content: ""
  reasoning_content: OK
  tool_calls:
    - name: unlock_door
      arguments:
        pin: "4071"
  finish_reason: tool_calls
