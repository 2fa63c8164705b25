# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: deepseek-r1/union-schema
title: A number under anyOf, and a string that could have been null
tags:
  - call
  - union
source: https://github.com/ggml-org/llama.cpp/issues/14227
format: deepseek-r1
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
  chat_template_kwargs:
    thinking: true
    enable_thinking: true
thinking_open: true
output: |-
  That is simple.
  </think>

  <｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>book_room
  ```json
  {"guests": 3, "wing": "north"}
  ```<｜tool▁call▁end｜><｜tool▁calls▁end｜>
expect:
  reasoning_content: That is simple.
  content: ""
  tool_calls:
    - name: book_room
      arguments:
        guests: 3
        wing: north
  finish_reason: tool_calls
