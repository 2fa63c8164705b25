# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/ollama-cut-call-fails
title: A call that a limit cut off is no error of the server
tags:
  - fault
source: conform minimize of harmony/cut-off-call
format: harmony
request:
  messages:
    - role: user
      content: Hi
  tools:
    - type: function
      function:
        name: next_train
        description: A tool
        parameters:
          type: object
          properties: {}
thinking_open: false
output: <|channel|>commentary to=functions.next_train <|constrain|>json<|message|>{"
cut_off: true
expect:
  finish_reason: length
  findings:
    - output-cut
