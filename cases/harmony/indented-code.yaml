# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: harmony/indented-code
title: Code whose first line is indented
tags:
  - call
  - code
format: harmony
request:
  messages:
    - role: user
      content: Save the loop body to body.py.
  tools:
    - type: function
      function:
        name: write_file
        description: Write a file
        parameters:
          type: object
          properties:
            path:
              type: string
            text:
              type: string
          required:
            - path
            - text
thinking_open: false
output: <|channel|>commentary to=functions.write_file <|constrain|>json<|message|>{"path":"body.py","text":"    if n < 2 and m > 0:\n\n    \treturn n & m\n"}
expect:
  reasoning_content: ""
  content: ""
  tool_calls:
    - name: write_file
      arguments:
        path: body.py
        text: "    if n < 2 and m > 0:\n\n    \treturn n & m\n"
  finish_reason: tool_calls
