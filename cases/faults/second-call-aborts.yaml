# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/second-call-aborts
title: A second call does not abort the server
tags:
  - fault
source: conform minimize of functionary-v3.2/parallel-calls
format: functionary-v3.2
template: meetkai-functionary-medium-v3.2.jinja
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
    - type: function
      function:
        name: set_oven
        description: A tool
        parameters:
          type: object
          properties: {}
  parallel_tool_calls: true
thinking_open: false
output: |-
  next_train
  {}>>>set_oven
  {}
expect:
  content: ""
  reasoning_content: ""
  tool_calls:
    - name: next_train
      arguments: {}
    - name: set_oven
      arguments: {}
  finish_reason: tool_calls
