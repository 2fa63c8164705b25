# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: mistral-nemo/no-arguments
title: A call with no arguments
tags:
  - call
  - no-arguments
format: mistral-nemo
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
output: '[TOOL_CALLS][{"name": "list_alarms", "arguments": {}, "id": "Kq7mT2xB0"}]'
expect:
  reasoning_content: ""
  content: ""
  tool_calls:
    - name: list_alarms
      arguments: {}
  finish_reason: tool_calls
