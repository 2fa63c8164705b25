# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/text-before-call-aborts
title: A call may follow a message to all
tags:
  - fault
source: conform minimize of functionary-v3.2/text-before-call
format: functionary-v3.2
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
output: |-
  all
  >>>next_train
  {}
expect:
  content: ""
  reasoning_content: ""
  tool_calls:
    - name: next_train
      arguments: {}
  finish_reason: tool_calls
