# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: qwen3-coder/call-in-unclosed-think
title: The model calls a tool and stops without closing its thinking
tags:
  - variant
  - reasoning
source: https://github.com/ggml-org/llama.cpp/issues/21118
format: qwen3-coder
template: Qwen3.5-4B.jinja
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
output: |-
  Look it up.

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
