# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/apriel-stream-fails
title: A call streams although its markers come in pieces
tags:
  - fault
source: conform minimize of template/one-call
format: derived-1819ab00
format_declaration:
  id: derived-1819ab00
  calls:
    syntax: pattern
    open: <tool_calls>[
    body:
      shape: json
      keys:
        name: name
        arguments: arguments
    end: ""
    separator: ","
    close: "]</tool_calls>"
  endTokens:
    - <|end|>
  tokens:
    - <tool_calls>
    - </tool_calls>
  derived: true
template: unsloth-Apriel-1.5.jinja
request:
  messages:
    - role: user
      content: Hi
  tools:
    - type: function
      function:
        name: next_train
        description: A tool
        parameters:
          type: object
          properties: {}
thinking_open: false
output: |
  
  <tool_calls>[{"name": "next_train", "arguments": {}}]</tool_calls>
expect:
  content: ""
  reasoning_content: ""
  tool_calls:
    - name: next_train
      arguments: {}
  finish_reason: tool_calls
