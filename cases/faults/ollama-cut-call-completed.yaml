# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/ollama-cut-call-completed
title: A call that a limit cut off is not given as finished
tags:
  - fault
source: conform minimize of gemma4/cut-off-call
format: gemma4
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
          properties:
            station:
              type: string
thinking_open: false
output: <|tool_call>call:next_train{station:<|"|>
cut_off: true
expect:
  finish_reason: length
  findings:
    - output-cut
