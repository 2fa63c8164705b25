# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: command-r7b/no-arguments
title: A call with no arguments
tags:
  - call
  - no-arguments
format: command-r7b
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
output: |-
  <|START_ACTION|>[
      {"tool_call_id": "0", "tool_name": "list_alarms", "parameters": {}}
  ]<|END_ACTION|>
expect:
  reasoning_content: ""
  content: ""
  tool_calls:
    - name: list_alarms
      arguments: {}
  finish_reason: tool_calls
