# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: live/messages-api-loop
title: The turn after a call on the Messages API
tags:
  - live
api: messages
request:
  system: You help in a household. The nearest station is Leiden.
  max_tokens: 2048
  messages:
    - role: user
      content:
        - type: text
          text: When is the next train from the nearest station?
    - role: assistant
      content:
        - type: tool_use
          id: Rt4nV8cW0
          name: next_train
          input:
            station: Leiden
    - role: user
      content:
        - type: tool_result
          tool_use_id: Rt4nV8cW0
          content: 18:42 from platform 5
  tools:
    - name: next_train
      description: The next departure from a station
      input_schema:
        type: object
        properties:
          station:
            type: string
        required:
          - station
    - name: set_oven
      description: Heat the oven
      input_schema:
        type: object
        properties:
          celsius:
            type: integer
        required:
          - celsius
expect:
  content:
    $pattern: (18|6)[:.]42
  tool_calls: []
  finish_reason: stop
