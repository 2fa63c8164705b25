# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/line-break-unescaped
title: A line break in a Python string is escaped in the arguments
tags:
  - fault
source: conform minimize of template/indented-code
format: pythonic
template: LFM2.5-8B-A1B.jinja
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
    thinking: false
    enable_thinking: false
thinking_open: false
output: |-
  <|tool_call_start|>[write_file(text='m
  ')]<|tool_call_end|>
expect:
  content: ""
  reasoning_content: ""
  tool_calls:
    - name: write_file
      arguments:
        text: |
          m
  finish_reason: tool_calls
