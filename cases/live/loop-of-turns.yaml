# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: live/loop-of-turns
title: The third step of a loop uses the result of the first
tags:
  - live
request:
  messages:
    - role: user
      content: "Do these one by one: find the next train from Leiden, heat the oven to 180, and post a note with the train's time."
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
    - role: assistant
      content: ""
      tool_calls:
        - id: Rt4nV8cW1
          type: function
          function:
            name: set_oven
            arguments: '{"celsius":180}'
    - role: tool
      tool_call_id: Rt4nV8cW1
      name: set_oven
      content: Heating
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
    - type: function
      function:
        name: post_note
        description: Post a note
        parameters:
          type: object
          properties:
            text:
              type: string
          required:
            - text
  max_tokens: 2048
expect:
  tool_calls:
    - name: post_note
      arguments:
        text:
          $pattern: (18|6)[:.]42
  finish_reason: tool_calls
