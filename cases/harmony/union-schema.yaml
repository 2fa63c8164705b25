# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: harmony/union-schema
title: A number under anyOf, and a string that could have been null
tags:
  - call
  - union
source: https://github.com/ggml-org/llama.cpp/issues/14227
format: harmony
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
output: <|channel|>commentary to=functions.book_room <|constrain|>json<|message|>{"guests":3,"wing":"north"}
expect:
  reasoning_content: ""
  content: ""
  tool_calls:
    - name: book_room
      arguments:
        guests: 3
        wing: north
  finish_reason: tool_calls
