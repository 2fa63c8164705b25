# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: kimi-k2/union-schema
title: A number under anyOf, and a string that could have been null
tags:
  - call
  - union
source: https://github.com/ggml-org/llama.cpp/issues/14227
format: kimi-k2
template: Kimi-K2-Instruct.jinja
request:
  messages:
    - role: user
      content: Book a room for 3 in the north wing.
  tools:
    - type: function
      function:
        name: book_room
        description: Book a room
        parameters:
          type: object
          properties:
            guests:
              anyOf:
                - type: integer
                - type: array
                  items:
                    type: string
            wing:
              type:
                - string
                - "null"
          required:
            - guests
            - wing
thinking_open: false
output: '<|tool_calls_section_begin|><|tool_call_begin|>functions.book_room:0<|tool_call_argument_begin|>{"guests": 3, "wing": "north"}<|tool_call_end|><|tool_calls_section_end|>'
expect:
  reasoning_content: ""
  content: ""
  tool_calls:
    - name: book_room
      arguments:
        guests: 3
        wing: north
  finish_reason: tool_calls
