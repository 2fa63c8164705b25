# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/vllm-ref-becomes-string
title: A JSON number whose type stands behind $ref stays a number
tags:
  - fault
source: conform minimize of llama3/ref-schema
format: llama3
request:
  messages:
    - role: user
      content: Hi
  tools:
    - type: function
      function:
        name: draw_line
        description: A tool
        parameters:
          type: object
          properties:
            width:
              $ref: "#/$defs/width"
          $defs:
            width:
              type: integer
thinking_open: false
output: '{"name": "draw_line", "parameters": {"width": 2}}'
expect:
  content: ""
  reasoning_content: ""
  tool_calls:
    - name: draw_line
      arguments:
        width: 2
  finish_reason: tool_calls
