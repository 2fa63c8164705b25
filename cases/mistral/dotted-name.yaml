# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: mistral/dotted-name
title: A tool with dots in its name
tags:
  - call
  - names
format: mistral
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
output: '[TOOL_CALLS]garden.valves.open[ARGS]{"bed": 2}'
expect:
  reasoning_content: ""
  content: ""
  tool_calls:
    - name: garden.valves.open
      arguments:
        bed: 2
  finish_reason: tool_calls
