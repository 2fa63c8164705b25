# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: kimi-k2/cut-off-call
title: A token limit ends the output inside an argument
tags:
  - cut-off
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
output: '<|tool_calls_section_begin|><|tool_call_begin|>functions.next_train:0<|tool_call_argument_begin|>{"station": "Lei'
cut_off: true
expect:
  finish_reason: length
  findings:
    - output-cut
