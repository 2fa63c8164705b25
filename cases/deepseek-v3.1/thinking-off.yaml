# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: deepseek-v3.1/thinking-off
title: A call with thinking switched off, on a model that can think
tags:
  - call
  - thinking-off
format: deepseek-v3.1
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
output: '<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>set_oven<｜tool▁sep｜>{"celsius": 180}<｜tool▁call▁end｜><｜tool▁calls▁end｜>'
expect:
  reasoning_content: ""
  content: ""
  tool_calls:
    - name: set_oven
      arguments:
        celsius: 180
  finish_reason: tool_calls
