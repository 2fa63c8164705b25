# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: qwen3-coder/cut-off-call
title: A token limit ends the output inside an argument
tags:
  - cut-off
format: qwen3-coder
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
thinking_open: false
output: |-
  <tool_call>
  <function=next_train>
  <parameter=station>
  Lei
cut_off: true
expect:
  finish_reason: length
  findings:
    - output-cut
