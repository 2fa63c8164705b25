# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: command-r7b/one-call
title: One call
tags:
  - call
format: command-r7b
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
  <|START_ACTION|>[
      {"tool_call_id": "0", "tool_name": "next_train", "parameters": {"station": "Leiden"}}
  ]<|END_ACTION|>
expect:
  reasoning_content: ""
  content: ""
  tool_calls:
    - name: next_train
      arguments:
        station: Leiden
  finish_reason: tool_calls
