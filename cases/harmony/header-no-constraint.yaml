# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: harmony/header-no-constraint
title: A header with no constraint
tags:
  - variant
format: harmony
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
thinking_open: false
output: '<|channel|>commentary to=functions.next_train<|message|>{"station": "Leiden"}'
expect:
  tool_calls:
    - name: next_train
      arguments:
        station: Leiden
