# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: hermes/real-parallel-calls
title: "A real model's output: two calls"
tags:
  - variant
  - real-output
source: ibm-granite/granite-4.0-350m, Q8_0, at temperature 0
format: hermes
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
  content: ""
  reasoning_content: ""
  tool_calls:
    - name: next_train
      arguments:
        station: Leiden
    - name: set_oven
      arguments:
        celsius: 180
