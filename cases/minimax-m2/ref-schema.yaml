# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: minimax-m2/ref-schema
title: Types that stand behind $ref
tags:
  - call
  - ref
format: minimax-m2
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
  chat_template_kwargs:
    thinking: true
    enable_thinking: true
thinking_open: true
output: |-
  That is simple.
  </think>

  <minimax:tool_call>
  <invoke name="draw_line">
  <parameter name="from">{"x": 4, "y": 7}</parameter>
  <parameter name="width">2</parameter>
  </invoke>
  </minimax:tool_call>
expect:
  reasoning_content: That is simple.
  content: ""
  tool_calls:
    - name: draw_line
      arguments:
        from:
          x: 4
          y: 7
        width: 2
  finish_reason: tool_calls
