# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: deepseek-r1/quotes-and-backslashes
title: Quotes, backslashes and an entity stay as they are
tags:
  - call
  - code
format: deepseek-r1
request:
  messages:
    - role: user
      content: Post the path.
  tools:
    - type: function
      function:
        name: post_note
        description: Post a note
        parameters:
          type: object
          properties:
            text:
              type: string
          required:
            - text
  chat_template_kwargs:
    thinking: true
    enable_thinking: true
thinking_open: true
output: |-
  That is simple.
  </think>

  <｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>post_note
  ```json
  {"text": "It's in \"C:\\new\\table\" &amp; nowhere else"}
  ```<｜tool▁call▁end｜><｜tool▁calls▁end｜>
expect:
  reasoning_content: That is simple.
  content: ""
  tool_calls:
    - name: post_note
      arguments:
        text: It's in "C:\new\table" &amp; nowhere else
  finish_reason: tool_calls
