# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: deepseek-dsml/reasoned-answer
title: Reasoning, then an answer
tags:
  - reasoning
format: deepseek-dsml
request:
  messages:
    - role: user
      content: What is 12 times 12?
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
  Twelve squared.

  That is 144.</think>It is 144.
expect:
  reasoning_content: |-
    Twelve squared.

    That is 144.
  content: It is 144.
  tool_calls: []
  finish_reason: stop
