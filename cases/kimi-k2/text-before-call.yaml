# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: kimi-k2/text-before-call
title: A sentence, then a call
tags:
  - call
  - content
source: https://github.com/ggml-org/llama.cpp/issues/20260
format: kimi-k2
template: Kimi-K2-Instruct.jinja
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
thinking_open: false
output: 'Let me look that up.<|tool_calls_section_begin|><|tool_call_begin|>functions.next_train:0<|tool_call_argument_begin|>{"station": "Leiden"}<|tool_call_end|><|tool_calls_section_end|>'
expect:
  reasoning_content: ""
  content: Let me look that up.
  tool_calls:
    - name: next_train
      arguments:
        station: Leiden
  finish_reason: tool_calls
