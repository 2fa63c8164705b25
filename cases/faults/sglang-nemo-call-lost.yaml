# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/sglang-nemo-call-lost
title: A list of calls that follows its marker without a space is read
tags:
  - fault
source: conform minimize of mistral-nemo/one-call
format: mistral-nemo
request:
  messages:
    - role: user
      content: Hi
  tools:
    - type: function
      function:
        name: next_train
        description: A tool
        parameters:
          type: object
          properties: {}
thinking_open: false
output: '[TOOL_CALLS][{"name": "next_train", "arguments": {}, "id": "Kq7mT2xB0"}]'
expect:
  content: ""
  reasoning_content: ""
  tool_calls:
    - name: next_train
      arguments: {}
  finish_reason: tool_calls
