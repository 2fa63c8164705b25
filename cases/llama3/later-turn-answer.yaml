# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: llama3/later-turn-answer
title: An answer from a result
tags:
  - content
  - later-turn
format: llama3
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
thinking_open: false
output: It leaves at 18:42 from platform 5.
expect:
  reasoning_content: ""
  content: It leaves at 18:42 from platform 5.
  tool_calls: []
  finish_reason: stop
