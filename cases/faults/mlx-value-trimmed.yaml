# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/mlx-value-trimmed
title: A MiniMax value keeps its last line break
tags:
  - fault
source: conform minimize of minimax-m2/indented-code
format: minimax-m2
request:
  messages:
    - role: user
      content: Hi
  tools:
    - type: function
      function:
        name: write_file
        description: A tool
        parameters:
          type: object
          properties:
            text:
              type: string
  chat_template_kwargs:
    thinking: true
    enable_thinking: true
thinking_open: true
output: |-
  OK
  </think>

  <minimax:tool_call>
  <invoke name="write_file">
  <parameter name="text">m
  </parameter>
  </invoke>
  </minimax:tool_call>
expect:
  content: ""
  reasoning_content: OK
  tool_calls:
    - name: write_file
      arguments:
        text: |
          m
  finish_reason: tool_calls
