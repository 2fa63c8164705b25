# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: deepseek-r1/dotted-name
title: A tool with dots in its name
tags:
  - call
  - names
format: deepseek-r1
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
  chat_template_kwargs:
    thinking: true
    enable_thinking: true
thinking_open: true
output: |-
  That is simple.
  </think>

  <｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>garden.valves.open
  ```json
  {"bed": 2}
  ```<｜tool▁call▁end｜><｜tool▁calls▁end｜>
expect:
  reasoning_content: That is simple.
  content: ""
  tool_calls:
    - name: garden.valves.open
      arguments:
        bed: 2
  finish_reason: tool_calls
