# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/sglang-dotted-name-lost
title: A Harmony call to a tool with dots in its name is a call
tags:
  - fault
source: conform minimize of harmony/dotted-name
format: harmony
request:
  messages:
    - role: user
      content: Hi
  tools:
    - type: function
      function:
        name: garden.valves.open
        description: A tool
        parameters:
          type: object
          properties: {}
thinking_open: false
output: <|channel|>analysis<|message|>OK<|end|><|start|>assistant<|channel|>commentary to=functions.garden.valves.open <|constrain|>json<|message|>{}
expect:
  content: ""
  reasoning_content: OK
  tool_calls:
    - name: garden.valves.open
      arguments: {}
  finish_reason: tool_calls
