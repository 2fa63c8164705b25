# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/last-line-break-lost
title: A value keeps its last line break
tags:
  - fault
source: conform minimize of qwen3-coder/indented-code
format: qwen3-coder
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
thinking_open: false
output: |-
  <tool_call>
  <function=write_file>
  <parameter=text>
  m

  </parameter>
  </function>
  </tool_call>
expect:
  content: ""
  reasoning_content: ""
  tool_calls:
    - name: write_file
      arguments:
        text: |
          m
  finish_reason: tool_calls
