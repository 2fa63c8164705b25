# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: live/tool-choice-none
title: tool_choice none gives no call
tags:
  - live
request:
  messages:
    - role: user
      content: When is the next train from Leiden?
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
  tool_choice: none
  max_tokens: 2048
expect:
  content:
    $any: true
  tool_calls: []
  finish_reason: stop
