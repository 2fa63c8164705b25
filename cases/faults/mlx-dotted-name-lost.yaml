# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/mlx-dotted-name-lost
title: A Gemma call to a tool with a dot in its name is a call
tags:
  - fault
source: cut down from gemma4/dotted-name
format: gemma4
request:
  messages:
    - role: user
      content: Hi
  tools:
    - type: function
      function:
        name: valves.open
        description: A tool
        parameters:
          type: object
          properties: {}
thinking_open: false
output: <|tool_call>call:valves.open{}<tool_call|>
expect:
  content: ""
  reasoning_content: ""
  tool_calls:
    - name: valves.open
      arguments: {}
  finish_reason: tool_calls
