# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: pythonic/dotted-name
title: A tool with dots in its name
tags:
  - call
  - names
format: pythonic
request:
  messages:
    - role: user
      content: Water bed 2.
  tools:
    - type: function
      function:
        name: garden.valves.open
        description: Open a water valve
        parameters:
          type: object
          properties:
            bed:
              type: integer
          required:
            - bed
thinking_open: false
output: <|tool_call_start|>[garden.valves.open(bed=2)]<|tool_call_end|>
expect:
  reasoning_content: ""
  content: ""
  tool_calls:
    - name: garden.valves.open
      arguments:
        bed: 2
  finish_reason: tool_calls
