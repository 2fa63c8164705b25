# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: deepseek-v3.1/reasoned-call
title: Reasoning, then a call
tags:
  - call
  - reasoning
  - thinking-open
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
output: 'The timetable will know.</think><｜tool▁calls▁begin｜><｜tool▁call▁begin｜>next_train<｜tool▁sep｜>{"station": "Leiden"}<｜tool▁call▁end｜><｜tool▁calls▁end｜>'
expect:
  reasoning_content: The timetable will know.
  content: ""
  tool_calls:
    - name: next_train
      arguments:
        station: Leiden
  finish_reason: tool_calls
