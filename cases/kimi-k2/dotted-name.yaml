# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: kimi-k2/dotted-name
title: A tool with dots in its name
tags:
  - call
  - names
format: kimi-k2
template: Kimi-K2-Instruct.jinja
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
output: '<|tool_calls_section_begin|><|tool_call_begin|>functions.garden.valves.open:0<|tool_call_argument_begin|>{"bed": 2}<|tool_call_end|><|tool_calls_section_end|>'
expect:
  reasoning_content: ""
  content: ""
  tool_calls:
    - name: garden.valves.open
      arguments:
        bed: 2
  finish_reason: tool_calls
