# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: deepseek-v3.1/no-arguments
title: A call with no arguments
tags:
  - call
  - no-arguments
format: deepseek-v3.1
request:
  messages:
    - role: user
      content: Which alarms are set?
  tools:
    - type: function
      function:
        name: list_alarms
        description: List all alarms
        parameters:
          type: object
          properties: {}
thinking_open: false
output: <｜tool▁calls▁begin｜><｜tool▁call▁begin｜>list_alarms<｜tool▁sep｜>{}<｜tool▁call▁end｜><｜tool▁calls▁end｜>
expect:
  reasoning_content: ""
  content: ""
  tool_calls:
    - name: list_alarms
      arguments: {}
  finish_reason: tool_calls
