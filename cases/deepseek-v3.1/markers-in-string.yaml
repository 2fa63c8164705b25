# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: deepseek-v3.1/markers-in-string
title: The format's own markers inside a string
tags:
  - call
  - markers
source: https://github.com/vllm-project/vllm/issues/45167
format: deepseek-v3.1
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
output: '<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>post_note<｜tool▁sep｜>{"text": "Markers: <think> </think> <｜tool▁calls▁begin｜> <｜tool▁calls▁end｜> <｜tool▁call▁begin｜> <｜tool▁call▁end｜> <｜tool▁sep｜> <｜tool_calls_begin｜> <｜tool calls begin｜> <｜tool\\_calls\\_begin｜> <｜tool▁calls｜> and no more."}<｜tool▁call▁end｜><｜tool▁calls▁end｜>'
expect:
  reasoning_content: ""
  content: ""
  tool_calls:
    - name: post_note
      arguments:
        text: "Markers: <think> </think> <｜tool▁calls▁begin｜> <｜tool▁calls▁end｜> <｜tool▁call▁begin｜> <｜tool▁call▁end｜> <｜tool▁sep｜> <｜tool_calls_begin｜> <｜tool calls begin｜> <｜tool\\_calls\\_begin｜> <｜tool▁calls｜> and no more."
  finish_reason: tool_calls
