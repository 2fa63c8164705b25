# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/vllm-marker-lost-from-value
title: A value keeps a tag of thinking that is inside it
tags:
  - fault
source: conform minimize of minimax-m2/markers-in-string
format: minimax-m2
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
  chat_template_kwargs:
    thinking: true
    enable_thinking: true
thinking_open: true
output: |-
  OK
  </think>

  <minimax:tool_call>
  <invoke name="post_note">
  <parameter name="text">a</think></parameter>
  </invoke>
  </minimax:tool_call>
expect:
  content: ""
  reasoning_content: OK
  tool_calls:
    - name: post_note
      arguments:
        text: a</think>
  finish_reason: tool_calls
