# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: hermes/no-thinking-model
title: A call from a model that does not reason
tags:
  - variant
format: hermes
template: Qwen-Qwen2.5-7B-Instruct.jinja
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
  {"name": "next_train", "arguments": {"station": "Leiden"}}
  </tool_call>
expect:
  tool_calls:
    - name: next_train
      arguments:
        station: Leiden
