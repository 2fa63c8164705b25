# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/number-forced-to-string
title: A value that is no string may be marked so
tags:
  - fault
source: conform minimize of template/large-integer
format: deepseek-dsml
template: deepseek-ai-DeepSeek-V4.jinja
request:
  messages:
    - role: user
      content: Hi
  tools:
    - type: function
      function:
        name: track_parcel
        description: A tool
        parameters:
          type: object
          properties:
            number:
              type: integer
  chat_template_kwargs:
    thinking: false
    enable_thinking: false
thinking_open: false
output: |-
  

  <｜DSML｜tool_calls>
  <｜DSML｜invoke name="track_parcel">
  <｜DSML｜parameter name="number" string="false">7</｜DSML｜parameter>
  </｜DSML｜invoke>
  </｜DSML｜tool_calls>
expect:
  content: ""
  reasoning_content: ""
  tool_calls:
    - name: track_parcel
      arguments:
        number: 7
  finish_reason: tool_calls
