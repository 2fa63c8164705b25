# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: functionary-v3.2/union-schema
title: A number under anyOf, and a string that could have been null
tags:
  - call
  - union
source: https://github.com/ggml-org/llama.cpp/issues/14227
format: functionary-v3.2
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
output: |-
  book_room
  {"guests": 3, "wing": "north"}
expect:
  reasoning_content: ""
  content: ""
  tool_calls:
    - name: book_room
      arguments:
        guests: 3
        wing: north
  finish_reason: tool_calls
