# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/trailing-space-lost
title: A Python string keeps its trailing space
tags:
  - fault
source: conform minimize of pythonic/quotes-and-backslashes
format: pythonic
template: LFM2-8B-A1B.jinja
request:
  messages:
    - role: user
      content: Hi
  tools:
    - type: function
      function:
        name: post_note
        description: A tool
        parameters:
          type: object
          properties:
            text:
              type: string
thinking_open: false
output: <|tool_call_start|>[post_note(text="in ")]<|tool_call_end|>
expect:
  content: ""
  reasoning_content: ""
  tool_calls:
    - name: post_note
      arguments:
        text: "in "
  finish_reason: tool_calls
