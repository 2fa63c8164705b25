# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: gemma4/plain-answer
title: An answer with no call
tags:
  - content
format: gemma4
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
output: Hello! Where would you like to go?
expect:
  reasoning_content: ""
  content: Hello! Where would you like to go?
  tool_calls: []
  finish_reason: stop
