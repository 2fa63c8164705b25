# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: hermes/reasoned-call
title: Reasoning, then a call
tags:
  - call
  - reasoning
format: hermes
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
  <think>
  The timetable will know.
  </think>

  <tool_call>
  {"name": "next_train", "arguments": {"station": "Leiden"}}
  </tool_call>
expect:
  reasoning_content: The timetable will know.
  content: ""
  tool_calls:
    - name: next_train
      arguments:
        station: Leiden
  finish_reason: tool_calls
