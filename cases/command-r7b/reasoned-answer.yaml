# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: command-r7b/reasoned-answer
title: Reasoning, then an answer
tags:
  - reasoning
format: command-r7b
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
thinking_open: false
output: |-
  <|START_THINKING|>Twelve squared.

  That is 144.<|END_THINKING|><|START_RESPONSE|>It is 144.<|END_RESPONSE|>
expect:
  reasoning_content: |-
    Twelve squared.

    That is 144.
  content: It is 144.
  tool_calls: []
  finish_reason: stop
