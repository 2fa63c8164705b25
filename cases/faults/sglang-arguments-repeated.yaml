# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/sglang-arguments-repeated
title: A stream sends a value with a call's end marker once
tags:
  - fault
source: A shorter deepseek-v3.1/markers-in-string
format: deepseek-v3.1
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
output: <｜tool▁calls▁begin｜><｜tool▁call▁begin｜>post_note<｜tool▁sep｜>{"text":"<｜tool▁call▁end｜>"}<｜tool▁call▁end｜><｜tool▁calls▁end｜>
expect:
  content: ""
  reasoning_content: ""
  tool_calls:
    - name: post_note
      arguments:
        text: <｜tool▁call▁end｜>
  finish_reason: tool_calls
