# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: live/reasoning-sent-back
title: Reasoning that came with a call can be sent back
tags:
  - live
request:
  messages:
    - role: user
      content: Find the next train from Leiden. After that, heat the oven to 180.
    - role: assistant
      content: ""
      tool_calls:
        - id: Rt4nV8cW0
          type: function
          function:
            name: next_train
            arguments: '{"station":"Leiden"}'
      reasoning_content: First the train. The oven comes after its result.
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
  tool_calls:
    - name: set_oven
      arguments:
        celsius: 180
  finish_reason: tool_calls
