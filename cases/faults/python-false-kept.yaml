# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/python-false-kept
title: Python's False becomes JSON's false
tags:
  - fault
source: conform minimize of template/typed-values
format: pythonic
template: LFM2.5-8B-A1B.jinja
request:
  messages:
    - role: user
      content: Hi
  tools:
    - type: function
      function:
        name: tune_radio
        description: A tool
        parameters:
          type: object
          properties:
            stereo:
              type: boolean
  chat_template_kwargs:
    thinking: false
    enable_thinking: false
thinking_open: false
output: <|tool_call_start|>[tune_radio(stereo=False)]<|tool_call_end|>
expect:
  content: ""
  reasoning_content: ""
  tool_calls:
    - name: tune_radio
      arguments:
        stereo: false
  finish_reason: tool_calls
