# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: granite/thinking-off
title: A call with thinking switched off, on a model that can think
tags:
  - call
  - thinking-off
format: granite
request:
  messages:
    - role: user
      content: Heat the oven to 180.
  tools:
    - type: function
      function:
        name: set_oven
        description: Heat the oven
        parameters:
          type: object
          properties:
            celsius:
              type: integer
          required:
            - celsius
  chat_template_kwargs:
    thinking: false
    enable_thinking: false
thinking_open: false
output: '<|tool_call|>[{"name": "set_oven", "arguments": {"celsius": 180}}]'
expect:
  reasoning_content: ""
  content: ""
  tool_calls:
    - name: set_oven
      arguments:
        celsius: 180
  finish_reason: tool_calls
