# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: deepseek-dsml/draft-in-reasoning
title: A call that is only drafted in the reasoning
tags:
  - reasoning
  - draft
format: deepseek-dsml
request:
  messages:
    - role: user
      content: Do trains run from Leiden?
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
  I could send <｜DSML｜function_calls>
  <｜DSML｜invoke name="next_train">
  <｜DSML｜parameter name="station" string="true">Leiden</｜DSML｜parameter>
  </｜DSML｜invoke>
  </｜DSML｜function_calls> but there is no need.</think>Yes, all day.
expect:
  reasoning_content: |-
    I could send <｜DSML｜function_calls>
    <｜DSML｜invoke name="next_train">
    <｜DSML｜parameter name="station" string="true">Leiden</｜DSML｜parameter>
    </｜DSML｜invoke>
    </｜DSML｜function_calls> but there is no need.
  content: Yes, all day.
  tool_calls: []
  finish_reason: stop
