# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/ollama-call-index-repeated
title: Each streamed call has an index of its own
tags:
  - fault
source: conform minimize of mistral/parallel-calls
format: mistral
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
output: "[TOOL_CALLS]next_train[ARGS]{}[TOOL_CALLS]set_oven[ARGS]{}"
expect:
  content: ""
  reasoning_content: ""
  tool_calls:
    - name: next_train
      arguments: {}
    - name: set_oven
      arguments: {}
  finish_reason: tool_calls
