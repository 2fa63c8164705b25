# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/hyphen-loses-call
title: A Python call to a tool with hyphens in its name is a call
tags:
  - fault
source: conform minimize of pythonic/hyphenated-name
format: pythonic
request:
  messages:
    - role: user
      content: Hi
  tools:
    - type: function
      function:
        name: look-up-word
        description: A tool
        parameters:
          type: object
          properties:
            word:
              type: string
thinking_open: false
output: <|tool_call_start|>[look-up-word()]<|tool_call_end|>
expect:
  content: ""
  reasoning_content: ""
  tool_calls:
    - name: look-up-word
      arguments: {}
  finish_reason: tool_calls
