# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/sglang-preamble-twice
title: The text before a Harmony call is streamed once
tags:
  - fault
source: conform minimize of harmony/text-before-call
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
output: <|channel|>commentary<|message|>OK<|end|><|start|>assistant<|channel|>commentary to=functions.next_train <|constrain|>json<|message|>{}
expect:
  content: OK
  reasoning_content: ""
  tool_calls:
    - name: next_train
      arguments: {}
  finish_reason: tool_calls
