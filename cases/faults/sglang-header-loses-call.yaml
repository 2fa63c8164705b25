# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/sglang-header-loses-call
title: A Harmony call whose header names no content type is a call
tags:
  - fault
source: conform minimize of harmony/header-no-constraint
format: harmony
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
output: <|channel|>analysis<|message|>OK<|end|><|start|>assistant<|channel|>commentary to=functions.next_train<|message|>{}
expect:
  tool_calls:
    - name: next_train
      arguments: {}
