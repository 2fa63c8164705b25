# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: deepseek-v3.1/large-integer
title: An integer that a double cannot hold
tags:
  - call
  - types
format: deepseek-v3.1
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
output: '<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>track_parcel<｜tool▁sep｜>{"number": 9007199254740993}<｜tool▁call▁end｜><｜tool▁calls▁end｜>'
expect:
  reasoning_content: ""
  content: ""
  tool_calls:
    - name: track_parcel
      arguments:
        number: 9007199254740993
  finish_reason: tool_calls
