# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/leading-space-lost
title: A value keeps its leading space
tags:
  - fault
source: conform minimize of qwen3-coder/indented-line
format: qwen3-coder
template: Qwen3-Coder.jinja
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
   row
  </parameter>
  </function>
  </tool_call>
expect:
  tool_calls:
    - name: post_note
      arguments:
        text: " row"
