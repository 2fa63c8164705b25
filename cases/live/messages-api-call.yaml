# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: live/messages-api-call
title: A call on the Messages API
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
  tool_calls:
    - name: next_train
      arguments:
        station:
          $contains: Leiden
  finish_reason: tool_calls
