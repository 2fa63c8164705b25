# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/escape-kept
title: A Python string's escape is read
tags:
  - fault
source: pythonic/quotes-and-backslashes, made smaller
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
output: <|tool_call_start|>[post_note(text="a\"b")]<|tool_call_end|>
expect:
  content: ""
  reasoning_content: ""
  tool_calls:
    - name: post_note
      arguments:
        text: a"b
  finish_reason: tool_calls
