# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: gemma4/empty-thought
title: An empty thought before the answer
tags:
  - variant
format: gemma4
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
  chat_template_kwargs:
    thinking: true
    enable_thinking: true
thinking_open: false
output: |-
  <|channel>thought
  <channel|>All day.
expect:
  content: All day.
  reasoning_content: ""
  tool_calls: []
