# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/sglang-first-call-in-content
title: A Harmony call that no thinking precedes is a call
tags:
  - fault
source: conform minimize of harmony/one-call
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
output: <|channel|>commentary to=functions.next_train <|constrain|>json<|message|>{}
expect:
  content: ""
  reasoning_content: ""
  tool_calls:
    - name: next_train
      arguments: {}
  finish_reason: tool_calls
