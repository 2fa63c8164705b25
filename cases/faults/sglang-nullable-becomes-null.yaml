# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/sglang-nullable-becomes-null
title: A string that could have been null stays a string
tags:
  - fault
source: conform minimize of minimax-m2/union-schema
format: minimax-m2
request:
  messages:
    - role: user
      content: Hi
  tools:
    - type: function
      function:
        name: book_room
        description: A tool
        parameters:
          type: object
          properties:
            wing:
              type:
                - string
                - "null"
  chat_template_kwargs:
    thinking: true
    enable_thinking: true
thinking_open: true
output: |-
  OK
  </think>

  <minimax:tool_call>
  <invoke name="book_room">
  <parameter name="wing">a</parameter>
  </invoke>
  </minimax:tool_call>
expect:
  content: ""
  reasoning_content: OK
  tool_calls:
    - name: book_room
      arguments:
        wing: a
  finish_reason: tool_calls
