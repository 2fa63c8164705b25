# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/vllm-marker-ends-value
title: A closing tag inside a JSON string is text
tags:
  - fault
source: conform minimize of hermes/markers-in-string
format: hermes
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
output: |-
  <tool_call>
  {"name": "post_note", "arguments": {"text": "a</tool_call>"}}
  </tool_call>
expect:
  content: ""
  reasoning_content: ""
  tool_calls:
    - name: post_note
      arguments:
        text: a</tool_call>
  finish_reason: tool_calls
