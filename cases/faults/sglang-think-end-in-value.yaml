# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/sglang-think-end-in-value
title: Tags of thinking inside a value are text
tags:
  - fault
source: conform minimize of gemma4/markers-in-string
format: gemma4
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
output: <|tool_call>call:post_note{text:<|"|>a<|channel><channel|><|"|>}<tool_call|>
expect:
  content: ""
  reasoning_content: ""
  tool_calls:
    - name: post_note
      arguments:
        text: a<|channel><channel|>
  finish_reason: tool_calls
