# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: qwen3-coder/trailing-line-break
title: Nemotron ends its call with a line break
tags:
  - variant
format: qwen3-coder
template: NVIDIA-Nemotron-3-Nano-30B-A3B-BF16.jinja
request:
  messages:
    - role: user
      content: When is the next train from Leiden?
  tools:
    - type: function
      function:
        name: next_train
        description: The next departure from a station
        parameters:
          type: object
          properties:
            station:
              type: string
          required:
            - station
  chat_template_kwargs:
    thinking: true
    enable_thinking: true
thinking_open: true
output: |
  Look it up.
  </think>
  <tool_call>
  <function=next_train>
  <parameter=station>
  Leiden
  </parameter>
  </function>
  </tool_call>
expect:
  tool_calls:
    - name: next_train
      arguments:
        station: Leiden
