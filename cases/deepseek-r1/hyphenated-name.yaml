# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: deepseek-r1/hyphenated-name
title: A tool with hyphens in its name
tags:
  - call
  - names
format: deepseek-r1
request:
  messages:
    - role: user
      content: What does tarn mean?
  tools:
    - type: function
      function:
        name: look-up-word
        description: Look up a word
        parameters:
          type: object
          properties:
            word:
              type: string
          required:
            - word
  chat_template_kwargs:
    thinking: true
    enable_thinking: true
thinking_open: true
output: |-
  That is simple.
  </think>

  <｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>look-up-word
  ```json
  {"word": "tarn"}
  ```<｜tool▁call▁end｜><｜tool▁calls▁end｜>
expect:
  reasoning_content: That is simple.
  content: ""
  tool_calls:
    - name: look-up-word
      arguments:
        word: tarn
  finish_reason: tool_calls
