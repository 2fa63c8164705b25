# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: deepseek-dsml/markers-in-string
title: The format's own markers inside a string
tags:
  - call
  - markers
source: https://github.com/vllm-project/vllm/issues/45167
format: deepseek-dsml
request:
  messages:
    - role: user
      content: Post a note that lists your markers.
  tools:
    - type: function
      function:
        name: post_note
        description: Post a note
        parameters:
          type: object
          properties:
            text:
              type: string
          required:
            - text
thinking_open: false
output: |-
  

  <｜DSML｜function_calls>
  <｜DSML｜invoke name="post_note">
  <｜DSML｜parameter name="text" string="true">Markers: <think> </think> ｜DSML｜ <｜DSML｜function_calls> <｜DSML｜tool_calls> and no more.</｜DSML｜parameter>
  </｜DSML｜invoke>
  </｜DSML｜function_calls>
expect:
  reasoning_content: ""
  content: ""
  tool_calls:
    - name: post_note
      arguments:
        text: "Markers: <think> </think> ｜DSML｜ <｜DSML｜function_calls> <｜DSML｜tool_calls> and no more."
  finish_reason: tool_calls
