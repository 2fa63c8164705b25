# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: mistral-nemo/after-parallel-calls
title: An answer after two calls in one turn
tags:
  - content
  - later-turn
  - parallel
format: mistral-nemo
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
        - id: Rt4nV8cW1
          type: function
          function:
            name: set_oven
            arguments: '{"celsius":180}'
    - role: tool
      tool_call_id: Rt4nV8cW0
      name: next_train
      content: 18:42 from platform 5
    - role: tool
      tool_call_id: Rt4nV8cW1
      name: set_oven
      content: Heating
  tools:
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
output: The oven is heating, and the train leaves at 18:42.
expect:
  reasoning_content: ""
  content: The oven is heating, and the train leaves at 18:42.
  tool_calls: []
  finish_reason: stop
