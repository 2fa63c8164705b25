# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/mlx-integer-rounded
title: An integer keeps its last digit
tags:
  - fault
source: conform minimize of qwen3-coder/large-integer
format: qwen3-coder
request:
  messages:
    - role: user
      content: Hi
  tools:
    - type: function
      function:
        name: track_parcel
        description: A tool
        parameters:
          type: object
          properties:
            number:
              type: integer
thinking_open: false
output: |-
  <tool_call>
  <function=track_parcel>
  <parameter=number>
  9007199254740993
  </parameter>
  </function>
  </tool_call>
expect:
  content: ""
  reasoning_content: ""
  tool_calls:
    - name: track_parcel
      arguments:
        number: 9007199254740993
  finish_reason: tool_calls
