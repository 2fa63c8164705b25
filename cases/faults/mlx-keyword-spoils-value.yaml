# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/mlx-keyword-spoils-value
title: A Python call may have a parameter named from
tags:
  - fault
source: cut down from pythonic/ref-schema
format: pythonic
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
            from:
              type: object
thinking_open: false
output: '<|tool_call_start|>[draw_line(from={"x": 4, "y": 7})]<|tool_call_end|>'
expect:
  content: ""
  reasoning_content: ""
  tool_calls:
    - name: draw_line
      arguments:
        from:
          x: 4
          y: 7
  finish_reason: tool_calls
