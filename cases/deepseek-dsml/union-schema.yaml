# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: deepseek-dsml/union-schema
title: A number under anyOf, and a string that could have been null
tags:
  - call
  - union
source: https://github.com/ggml-org/llama.cpp/issues/14227
format: deepseek-dsml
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
  

  <｜DSML｜function_calls>
  <｜DSML｜invoke name="book_room">
  <｜DSML｜parameter name="guests" string="false">3</｜DSML｜parameter>
  <｜DSML｜parameter name="wing" string="true">north</｜DSML｜parameter>
  </｜DSML｜invoke>
  </｜DSML｜function_calls>
expect:
  reasoning_content: ""
  content: ""
  tool_calls:
    - name: book_room
      arguments:
        guests: 3
        wing: north
  finish_reason: tool_calls
