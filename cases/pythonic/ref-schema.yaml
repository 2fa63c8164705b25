# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: pythonic/ref-schema
title: Types that stand behind $ref
tags:
  - call
  - ref
format: pythonic
request:
  messages:
    - role: user
      content: Draw a line of width 2 from 4,7.
  tools:
    - type: function
      function:
        name: draw_line
        description: Draw a line
        parameters:
          type: object
          properties:
            from:
              $ref: "#/$defs/point"
            width:
              $ref: "#/$defs/width"
          required:
            - from
            - width
          $defs:
            point:
              type: object
              properties:
                x:
                  type: integer
                y:
                  type: integer
              required:
                - x
                - y
            width:
              type: integer
thinking_open: false
output: '<|tool_call_start|>[draw_line(from={"x": 4, "y": 7}, width=2)]<|tool_call_end|>'
expect:
  reasoning_content: ""
  content: ""
  tool_calls:
    - name: draw_line
      arguments:
        from:
          x: 4
          y: 7
        width: 2
  finish_reason: tool_calls
