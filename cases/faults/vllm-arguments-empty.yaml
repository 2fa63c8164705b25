# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/vllm-arguments-empty
title: A call without arguments has an empty object
tags:
  - fault
source: conform minimize of command-r7b/no-arguments
format: command-r7b
request:
  messages:
    - role: user
      content: Hi
  tools:
    - type: function
      function:
        name: list_alarms
        description: A tool
        parameters:
          type: object
          properties: {}
thinking_open: false
output: |-
  <|START_ACTION|>[
      {"tool_call_id": "0", "tool_name": "list_alarms", "parameters": {}}
  ]<|END_ACTION|>
expect:
  content: ""
  reasoning_content: ""
  tool_calls:
    - name: list_alarms
      arguments: {}
  finish_reason: tool_calls
