# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: command-r7b/quotes-and-backslashes
title: Quotes, backslashes and an entity stay as they are
tags:
  - call
  - code
format: command-r7b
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
thinking_open: false
output: |-
  <|START_ACTION|>[
      {"tool_call_id": "0", "tool_name": "post_note", "parameters": {"text": "It's in \"C:\\new\\table\" &amp; nowhere else"}}
  ]<|END_ACTION|>
expect:
  reasoning_content: ""
  content: ""
  tool_calls:
    - name: post_note
      arguments:
        text: It's in "C:\new\table" &amp; nowhere else
  finish_reason: tool_calls
