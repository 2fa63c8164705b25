# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: kimi-k2/later-id
title: Ids count across the conversation
tags:
  - variant
format: kimi-k2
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
output: '<|tool_calls_section_begin|><|tool_call_begin|>functions.next_train:17<|tool_call_argument_begin|>{"station": "Leiden"}<|tool_call_end|><|tool_calls_section_end|>'
expect:
  tool_calls:
    - name: next_train
      arguments:
        station: Leiden
