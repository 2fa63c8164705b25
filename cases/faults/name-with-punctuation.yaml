# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/name-with-punctuation
title: A call whose name has a hyphen is read
tags:
  - fault
source: conform minimize of functionary-v3.2/hyphenated-name
format: functionary-v3.2
request:
  messages:
    - role: user
      content: Hi
  tools:
    - type: function
      function:
        name: look-up-word
        description: A tool
        parameters:
          type: object
          properties:
            word:
              type: string
thinking_open: false
output: |-
  look-up-word
  {}
expect:
  content: ""
  reasoning_content: ""
  tool_calls:
    - name: look-up-word
      arguments: {}
  finish_reason: tool_calls
