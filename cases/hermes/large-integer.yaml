# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: hermes/large-integer
title: An integer that a double cannot hold
tags:
  - call
  - types
format: hermes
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
  <tool_call>
  {"name": "track_parcel", "arguments": {"number": 9007199254740993}}
  </tool_call>
expect:
  reasoning_content: ""
  content: ""
  tool_calls:
    - name: track_parcel
      arguments:
        number: 9007199254740993
  finish_reason: tool_calls
