# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: mistral-nemo/no-id
title: A call without an id
tags:
  - variant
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
output: '[TOOL_CALLS][{"name": "next_train", "arguments": {"station": "Leiden"}}]'
expect:
  tool_calls:
    - name: next_train
      arguments:
        station: Leiden
