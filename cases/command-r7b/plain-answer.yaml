# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: command-r7b/plain-answer
title: An answer with no call
tags:
  - content
format: command-r7b
request:
  messages:
    - role: user
      content: Say hello.
  tools:
    - type: function
      function:
        name: next_train
        description: The next departure from a station
        parameters:
          type: object
          properties:
            station:
              type: string
          required:
            - station
thinking_open: false
output: <|START_RESPONSE|>Hello! Where would you like to go?<|END_RESPONSE|>
expect:
  reasoning_content: ""
  content: Hello! Where would you like to go?
  tool_calls: []
  finish_reason: stop
