# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/ollama-last-line-break-lost
title: A value keeps its last line break
tags:
  - fault
source: conform minimize of glm/indented-code
format: glm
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
  
  <tool_call>write_file
  <arg_key>text</arg_key>
  <arg_value>m
  </arg_value>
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
