# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/mlx-dotted-name-cut
title: A Mistral call keeps all of a name that has a dot
tags:
  - fault
source: cut down from mistral/dotted-name
format: mistral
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
output: "[TOOL_CALLS]valves.open[ARGS]{}"
expect:
  content: ""
  reasoning_content: ""
  tool_calls:
    - name: valves.open
      arguments: {}
  finish_reason: tool_calls
