# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: kimi-k2/hyphenated-name
title: A tool with hyphens in its name
tags:
  - call
  - names
format: kimi-k2
template: Kimi-K2-Instruct.jinja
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
output: '<|tool_calls_section_begin|><|tool_call_begin|>functions.look-up-word:0<|tool_call_argument_begin|>{"word": "tarn"}<|tool_call_end|><|tool_calls_section_end|>'
expect:
  reasoning_content: ""
  content: ""
  tool_calls:
    - name: look-up-word
      arguments:
        word: tarn
  finish_reason: tool_calls
