# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: mistral-nemo/cut-off-call
title: A token limit ends the output inside an argument
tags:
  - cut-off
format: mistral-nemo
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
output: '[TOOL_CALLS][{"name": "next_train", "arguments": {"station": "Lei'
cut_off: true
expect:
  finish_reason: length
  findings:
    - output-cut
