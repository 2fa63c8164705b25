# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: minimax-m2/quotes-and-backslashes
title: Quotes, backslashes and an entity stay as they are
tags:
  - call
  - code
format: minimax-m2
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

  <minimax:tool_call>
  <invoke name="post_note">
  <parameter name="text">It's in "C:\new\table" &amp; nowhere else</parameter>
  </invoke>
  </minimax:tool_call>
expect:
  reasoning_content: That is simple.
  content: ""
  tool_calls:
    - name: post_note
      arguments:
        text: It's in "C:\new\table" &amp; nowhere else
  finish_reason: tool_calls
