# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: hermes/parallel-calls
title: Two calls in one turn
tags:
  - call
  - parallel
format: hermes
request:
  messages:
    - role: user
      content: Find the next train from Leiden, and heat the oven to 180.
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
    - type: function
      function:
        name: set_oven
        description: Heat the oven
        parameters:
          type: object
          properties:
            celsius:
              type: integer
          required:
            - celsius
  parallel_tool_calls: true
thinking_open: false
output: |-
  <tool_call>
  {"name": "next_train", "arguments": {"station": "Leiden"}}
  </tool_call>
  <tool_call>
  {"name": "set_oven", "arguments": {"celsius": 180}}
  </tool_call>
expect:
  reasoning_content: ""
  content: ""
  tool_calls:
    - name: next_train
      arguments:
        station: Leiden
    - name: set_oven
      arguments:
        celsius: 180
  finish_reason: tool_calls
