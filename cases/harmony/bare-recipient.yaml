# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: harmony/bare-recipient
title: The recipient lacks its functions. prefix
tags:
  - variant
format: harmony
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
output: '<|channel|>analysis<|message|>Look it up.<|end|><|start|>assistant<|channel|>commentary to=next_train json<|message|>{"station": "Leiden"}'
expect:
  tool_calls:
    - name: next_train
      arguments:
        station: Leiden
  findings:
    - malformed-output
