# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: kimi-k2/large-integer
title: An integer that a double cannot hold
tags:
  - call
  - types
format: kimi-k2
template: Kimi-K2-Instruct.jinja
request:
  messages:
    - role: user
      content: Where is parcel 9007199254740993?
  tools:
    - type: function
      function:
        name: track_parcel
        description: Track a parcel
        parameters:
          type: object
          properties:
            number:
              type: integer
          required:
            - number
thinking_open: false
output: '<|tool_calls_section_begin|><|tool_call_begin|>functions.track_parcel:0<|tool_call_argument_begin|>{"number": 9007199254740993}<|tool_call_end|><|tool_calls_section_end|>'
expect:
  reasoning_content: ""
  content: ""
  tool_calls:
    - name: track_parcel
      arguments:
        number: 9007199254740993
  finish_reason: tool_calls
