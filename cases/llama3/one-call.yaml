# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: llama3/one-call
title: One call
tags:
  - call
format: llama3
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
output: '{"name": "next_train", "parameters": {"station": "Leiden"}}'
expect:
  reasoning_content: ""
  content: ""
  tool_calls:
    - name: next_train
      arguments:
        station: Leiden
  finish_reason: tool_calls
