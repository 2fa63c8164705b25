# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: live/answer-after-result
title: A result is followed by an answer that uses it
tags:
  - live
request:
  messages:
    - role: user
      content: When is the next train from Leiden?
    - role: assistant
      content: ""
      tool_calls:
        - id: Rt4nV8cW0
          type: function
          function:
            name: next_train
            arguments: '{"station":"Leiden"}'
    - role: tool
      tool_call_id: Rt4nV8cW0
      name: next_train
      content: 18:42 from platform 5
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
    - type: function
      function:
        name: set_oven
        description: Heat the oven
        parameters:
          type: object
          properties:
            celsius:
              type: integer
          required:
            - celsius
  max_tokens: 2048
expect:
  content:
    $pattern: (18|6)[:.]42
  tool_calls: []
  finish_reason: stop
