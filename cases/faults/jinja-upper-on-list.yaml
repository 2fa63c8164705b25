# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/jinja-upper-on-list
title: A list of types can be rendered
tags:
  - fault
source: conform minimize of gemma4/union-schema
format: gemma4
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
thinking_open: false
output: OK
expect:
  content: OK
  reasoning_content: ""
  tool_calls: []
  finish_reason: stop
