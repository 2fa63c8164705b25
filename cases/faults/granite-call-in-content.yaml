# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/granite-call-in-content
title: A call does not stay in the content
tags:
  - fault
source: conform minimize of granite/one-call
format: granite
template: ibm-granite-granite-3.3-2B-Instruct.jinja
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
output: '<|tool_call|>[{"name": "next_train", "arguments": {}}]'
expect:
  content: ""
  reasoning_content: ""
  tool_calls:
    - name: next_train
      arguments: {}
  finish_reason: tool_calls
