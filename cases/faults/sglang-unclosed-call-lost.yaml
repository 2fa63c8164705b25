# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/sglang-unclosed-call-lost
title: A complete call that lacks its closing tag is a call
tags:
  - fault
source: conform minimize of hermes/last-tag-missing
format: hermes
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
  {"name": "next_train", "arguments": {}}
expect:
  tool_calls:
    - name: next_train
      arguments: {}
  findings:
    - malformed-output
