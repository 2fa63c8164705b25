# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/args-before-call-id
title: A call id may stand before the arguments
tags:
  - fault
source: conform minimize of template/one-call
format: mistral
template: Mistral-Small-3.2-24B-Instruct-2506.jinja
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
output: "[TOOL_CALLS]next_train[CALL_ID]Rt4nV8cW0[ARGS]{}"
expect:
  content: ""
  reasoning_content: ""
  tool_calls:
    - name: next_train
      arguments: {}
  finish_reason: tool_calls
