# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: deepseek-dsml/hyphenated-name
title: A tool with hyphens in its name
tags:
  - call
  - names
format: deepseek-dsml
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
output: |-
  

  <｜DSML｜function_calls>
  <｜DSML｜invoke name="look-up-word">
  <｜DSML｜parameter name="word" string="true">tarn</｜DSML｜parameter>
  </｜DSML｜invoke>
  </｜DSML｜function_calls>
expect:
  reasoning_content: ""
  content: ""
  tool_calls:
    - name: look-up-word
      arguments:
        word: tarn
  finish_reason: tool_calls
