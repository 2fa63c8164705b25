# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: harmony/cut-off-reasoning
title: A token limit ends the analysis
tags:
  - variant
  - cut-off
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
output: <|channel|>analysis<|message|>First I should
cut_off: true
expect:
  content: ""
  reasoning_content: First I should
  tool_calls: []
  finish_reason: length
