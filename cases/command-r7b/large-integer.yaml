# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: command-r7b/large-integer
title: An integer that a double cannot hold
tags:
  - call
  - types
format: command-r7b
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
output: |-
  <|START_ACTION|>[
      {"tool_call_id": "0", "tool_name": "track_parcel", "parameters": {"number": 9007199254740993}}
  ]<|END_ACTION|>
expect:
  reasoning_content: ""
  content: ""
  tool_calls:
    - name: track_parcel
      arguments:
        number: 9007199254740993
  finish_reason: tool_calls
