# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: gemma4/text-before-call
title: A sentence, then a call
tags:
  - call
  - content
source: https://github.com/ggml-org/llama.cpp/issues/20260
format: gemma4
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
output: Let me look that up.<|tool_call>call:next_train{station:<|"|>Leiden<|"|>}<tool_call|>
expect:
  reasoning_content: ""
  content: Let me look that up.
  tool_calls:
    - name: next_train
      arguments:
        station: Leiden
  finish_reason: tool_calls
