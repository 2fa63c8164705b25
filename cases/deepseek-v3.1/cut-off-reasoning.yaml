# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: deepseek-v3.1/cut-off-reasoning
title: A token limit ends the thinking
tags:
  - variant
  - cut-off
format: deepseek-v3.1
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
thinking_open: true
output: First I should
cut_off: true
expect:
  tool_calls: []
  finish_reason: length
  findings:
    - malformed-output
