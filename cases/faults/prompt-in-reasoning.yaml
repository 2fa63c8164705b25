# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/prompt-in-reasoning
title: The reasoning holds nothing of the prompt
tags:
  - fault
source: conform minimize of template/reasoned-answer
format: derived-70d5d68e
format_declaration:
  id: derived-70d5d68e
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
  thinking:
    open: "Here are my reasoning steps:"
    close: "[BEGIN FINAL RESPONSE]"
  endTokens:
    - </s>
  tokens:
    - "[BEGIN FINAL RESPONSE]"
    - <tool_calls>
    - </tool_calls>
  derived: true
template: Apriel-1.6-15b-Thinker-fixed.jinja
request:
  messages:
    - role: user
      content: Hi
  chat_template_kwargs:
    thinking: true
    enable_thinking: true
thinking_open: true
output: |-
  OK
  [BEGIN FINAL RESPONSE]
  OK
expect:
  content: OK
  reasoning_content: OK
  tool_calls: []
  finish_reason: stop
