# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: minimax-m2/one-call
title: One call
tags:
  - call
format: minimax-m2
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
output: |-
  That is simple.
  </think>

  <minimax:tool_call>
  <invoke name="next_train">
  <parameter name="station">Leiden</parameter>
  </invoke>
  </minimax:tool_call>
expect:
  reasoning_content: That is simple.
  content: ""
  tool_calls:
    - name: next_train
      arguments:
        station: Leiden
  finish_reason: tool_calls
