# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/mlx-marker-ends-value
title: A closing tag inside a value is text
tags:
  - fault
source: conform minimize of qwen3-coder/markers-in-string
format: qwen3-coder
request:
  messages:
    - role: user
      content: Hi
  tools:
    - type: function
      function:
        name: post_note
        description: A tool
        parameters:
          type: object
          properties:
            text:
              type: string
thinking_open: false
output: |-
  <tool_call>
  <function=post_note>
  <parameter=text>
  a</tool_call>
  </parameter>
  </function>
  </tool_call>
expect:
  content: ""
  reasoning_content: ""
  tool_calls:
    - name: post_note
      arguments:
        text: a</tool_call>
  finish_reason: tool_calls
