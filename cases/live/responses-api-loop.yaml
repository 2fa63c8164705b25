# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: live/responses-api-loop
title: The turn after a call on the Responses API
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
    - type: function_call
      call_id: Rt4nV8cW0
      name: next_train
      arguments: '{"station":"Leiden"}'
    - type: function_call_output
      call_id: Rt4nV8cW0
      output: 18:42 from platform 5
  max_output_tokens: 2048
expect:
  content:
    $pattern: (18|6)[:.]42
  tool_calls: []
  finish_reason: stop
