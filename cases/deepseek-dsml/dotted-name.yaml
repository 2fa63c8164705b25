# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: deepseek-dsml/dotted-name
title: A tool with dots in its name
tags:
  - call
  - names
format: deepseek-dsml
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
  

  <｜DSML｜function_calls>
  <｜DSML｜invoke name="garden.valves.open">
  <｜DSML｜parameter name="bed" string="false">2</｜DSML｜parameter>
  </｜DSML｜invoke>
  </｜DSML｜function_calls>
expect:
  reasoning_content: ""
  content: ""
  tool_calls:
    - name: garden.valves.open
      arguments:
        bed: 2
  finish_reason: tool_calls
