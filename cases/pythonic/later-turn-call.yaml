# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: pythonic/later-turn-call
title: A second call, after the first one's result
tags:
  - call
  - later-turn
format: pythonic
request:
  messages:
    - role: user
      content: Find the next train from Leiden, and heat the oven to 180.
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
thinking_open: false
output: <|tool_call_start|>[set_oven(celsius=180)]<|tool_call_end|>
expect:
  reasoning_content: ""
  content: ""
  tool_calls:
    - name: set_oven
      arguments:
        celsius: 180
  finish_reason: tool_calls
