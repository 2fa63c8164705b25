# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: live/responses-api-call
title: A call on the Responses API
tags:
  - live
api: responses
request:
  instructions: You help in a household. The nearest station is Leiden.
  tools:
    - type: function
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
      name: set_oven
      description: Heat the oven
      parameters:
        type: object
        properties:
          celsius:
            type: integer
        required:
          - celsius
  input:
    - type: message
      role: user
      content:
        - type: input_text
          text: When is the next train from the nearest station?
  max_output_tokens: 2048
expect:
  tool_calls:
    - name: next_train
      arguments:
        station:
          $contains: Leiden
  finish_reason: tool_calls
