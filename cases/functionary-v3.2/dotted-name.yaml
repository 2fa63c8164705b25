# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: functionary-v3.2/dotted-name
title: A tool with dots in its name
tags:
  - call
  - names
format: functionary-v3.2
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
output: |-
  garden.valves.open
  {"bed": 2}
expect:
  reasoning_content: ""
  content: ""
  tool_calls:
    - name: garden.valves.open
      arguments:
        bed: 2
  finish_reason: tool_calls
