# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: minimax-m2/plain-answer
title: An answer with no call
tags:
  - content
format: minimax-m2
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
  chat_template_kwargs:
    thinking: true
    enable_thinking: true
thinking_open: true
output: |-
  That is simple.
  </think>

  Hello! Where would you like to go?
expect:
  reasoning_content: That is simple.
  content: Hello! Where would you like to go?
  tool_calls: []
  finish_reason: stop
