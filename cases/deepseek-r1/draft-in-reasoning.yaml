# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: deepseek-r1/draft-in-reasoning
title: A call that is only drafted in the reasoning
tags:
  - reasoning
  - draft
format: deepseek-r1
request:
  messages:
    - role: user
      content: Do trains run from Leiden?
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
  I could send <｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>next_train
  ```json
  {"station": "Leiden"}
  ```<｜tool▁call▁end｜><｜tool▁calls▁end｜> but there is no need.
  </think>

  Yes, all day.
expect:
  reasoning_content: |-
    I could send <｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>next_train
    ```json
    {"station": "Leiden"}
    ```<｜tool▁call▁end｜><｜tool▁calls▁end｜> but there is no need.
  content: Yes, all day.
  tool_calls: []
  finish_reason: stop
