# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: qwen3-coder/thinking-off
title: A call with thinking switched off, on a model that can think
tags:
  - call
  - thinking-off
format: qwen3-coder
template: Qwen3.5-4B.jinja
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
output: |-
  <tool_call>
  <function=set_oven>
  <parameter=celsius>
  180
  </parameter>
  </function>
  </tool_call>
expect:
  reasoning_content: ""
  content: ""
  tool_calls:
    - name: set_oven
      arguments:
        celsius: 180
  finish_reason: tool_calls
