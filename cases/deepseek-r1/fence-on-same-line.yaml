# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: deepseek-r1/fence-on-same-line
title: No line break before the closing fence
tags:
  - variant
format: deepseek-r1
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
  Look it up.
  </think>

  <｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>next_train
  ```json
  {"station": "Leiden"}```<｜tool▁call▁end｜><｜tool▁calls▁end｜>
expect:
  tool_calls:
    - name: next_train
      arguments:
        station: Leiden
