# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: deepseek-dsml/call-in-unclosed-think
title: The model calls a tool and stops without closing its thinking
tags:
  - variant
  - reasoning
format: deepseek-dsml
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
  chat_template_kwargs:
    thinking: true
    enable_thinking: true
thinking_open: true
output: |-
  Look it up.

  <｜DSML｜function_calls>
  <｜DSML｜invoke name="next_train">
  <｜DSML｜parameter name="station" string="true">Leiden</｜DSML｜parameter>
  </｜DSML｜invoke>
  </｜DSML｜function_calls>
expect:
  tool_calls:
    - name: next_train
      arguments:
        station: Leiden
