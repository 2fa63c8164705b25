# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: deepseek-r1/large-integer
title: An integer that a double cannot hold
tags:
  - call
  - types
format: deepseek-r1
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
  chat_template_kwargs:
    thinking: true
    enable_thinking: true
thinking_open: true
output: |-
  That is simple.
  </think>

  <｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>track_parcel
  ```json
  {"number": 9007199254740993}
  ```<｜tool▁call▁end｜><｜tool▁calls▁end｜>
expect:
  reasoning_content: That is simple.
  content: ""
  tool_calls:
    - name: track_parcel
      arguments:
        number: 9007199254740993
  finish_reason: tool_calls
