# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: deepseek-dsml/v4-outer-tag
title: The outer tag of V4
tags:
  - variant
format: deepseek-dsml
template: deepseek-ai-DeepSeek-V4.jinja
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
  Look it up.</think>

  <｜DSML｜tool_calls>
  <｜DSML｜invoke name="next_train">
  <｜DSML｜parameter name="station" string="true">Leiden</｜DSML｜parameter>
  </｜DSML｜invoke>
  </｜DSML｜tool_calls>
expect:
  tool_calls:
    - name: next_train
      arguments:
        station: Leiden
