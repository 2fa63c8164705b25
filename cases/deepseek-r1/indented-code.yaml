# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: deepseek-r1/indented-code
title: Code whose first line is indented
tags:
  - call
  - code
format: deepseek-r1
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
  chat_template_kwargs:
    thinking: true
    enable_thinking: true
thinking_open: true
output: |-
  That is simple.
  </think>

  <｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>write_file
  ```json
  {"path": "body.py", "text": "    if n < 2 and m > 0:\n\n    \treturn n & m\n"}
  ```<｜tool▁call▁end｜><｜tool▁calls▁end｜>
expect:
  reasoning_content: That is simple.
  content: ""
  tool_calls:
    - name: write_file
      arguments:
        path: body.py
        text: "    if n < 2 and m > 0:\n\n    \treturn n & m\n"
  finish_reason: tool_calls
