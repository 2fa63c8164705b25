# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/bracket-in-answer
title: A bracket in a plain answer gives no error
tags:
  - fault
source: conform minimize of pythonic/answer-with-code
format: pythonic
template: LFM2.5-8B-A1B.jinja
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
output: add[b
expect:
  content: add[b
  reasoning_content: ""
  tool_calls: []
  finish_reason: stop
