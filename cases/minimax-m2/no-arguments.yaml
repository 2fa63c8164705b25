# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: minimax-m2/no-arguments
title: A call with no arguments
tags:
  - call
  - no-arguments
format: minimax-m2
request:
  messages:
    - role: user
      content: Which alarms are set?
  tools:
    - type: function
      function:
        name: list_alarms
        description: List all alarms
        parameters:
          type: object
          properties: {}
  chat_template_kwargs:
    thinking: true
    enable_thinking: true
thinking_open: true
output: |-
  That is simple.
  </think>

  <minimax:tool_call>
  <invoke name="list_alarms">
  </invoke>
  </minimax:tool_call>
expect:
  reasoning_content: That is simple.
  content: ""
  tool_calls:
    - name: list_alarms
      arguments: {}
  finish_reason: tool_calls
