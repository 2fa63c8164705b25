# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: deepseek-r1/cut-off-call
title: A token limit ends the output inside an argument
tags:
  - cut-off
format: deepseek-r1
request:
  messages:
    - role: user
      content: When is the next train from Leiden?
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

  <｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>next_train
  ```json
  {"station": "Lei
cut_off: true
expect:
  finish_reason: length
  findings:
    - output-cut
