# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: deepseek-v3.1/hyphenated-name
title: A tool with hyphens in its name
tags:
  - call
  - names
format: deepseek-v3.1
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
thinking_open: false
output: '<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>look-up-word<｜tool▁sep｜>{"word": "tarn"}<｜tool▁call▁end｜><｜tool▁calls▁end｜>'
expect:
  reasoning_content: ""
  content: ""
  tool_calls:
    - name: look-up-word
      arguments:
        word: tarn
  finish_reason: tool_calls
