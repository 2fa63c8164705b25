# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: minimax-m2/cut-off-call
title: A token limit ends the output inside an argument
tags:
  - cut-off
format: minimax-m2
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

  <minimax:tool_call>
  <invoke name="next_train">
  <parameter name="station">Lei
cut_off: true
expect:
  finish_reason: length
  findings:
    - output-cut
