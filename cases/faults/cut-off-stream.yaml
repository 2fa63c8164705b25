# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/cut-off-stream
title: A stream that a token limit cuts inside a call ends without an error
tags:
  - fault
source: conform minimize of hermes/cut-off-call
format: hermes
template: Qwen-Qwen3-0.6B.jinja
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
  <tool_call>
  {"name": "next_train", "
cut_off: true
expect:
  finish_reason: length
  findings:
    - output-cut
