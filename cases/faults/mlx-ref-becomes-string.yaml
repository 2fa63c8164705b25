# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/mlx-ref-becomes-string
title: A number whose type stands behind $ref is a number
tags:
  - fault
source: conform minimize of qwen3-coder/ref-schema
format: qwen3-coder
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
output: |-
  <tool_call>
  <function=draw_line>
  <parameter=width>
  2
  </parameter>
  </function>
  </tool_call>
expect:
  content: ""
  reasoning_content: ""
  tool_calls:
    - name: draw_line
      arguments:
        width: 2
  finish_reason: tool_calls
