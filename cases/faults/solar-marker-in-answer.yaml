# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/solar-marker-in-answer
title: The marker before an answer is not content
tags:
  - fault
source: conform minimize of template/plain-answer
format: derived-c2fe9baf
format_declaration:
  id: derived-c2fe9baf
  calls:
    syntax: pattern
    open: <|tool_calls|><|tool_call:begin|>$ID<|tool_call:name|>
    body:
      shape: name-json
      afterName: <|tool_call:args|>
    end: <|tool_call:end|>
    separator: <|tool_call:begin|>$ID<|tool_call:name|>
    close: ""
  thinking:
    open: <|think|>
    close: <|end|><|begin|>assistant
  answer:
    open: <|content|>
  endTokens:
    - <|calls|>
  tokens:
    - <|think|>
    - <|begin|>
    - <|content|>
    - <|tool_calls|>
    - <|tool_call:begin|>
    - <|tool_call:name|>
    - <|tool_call:args|>
    - <|tool_call:end|>
  derived: true
template: upstage-Solar-Open-100B.jinja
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
  chat_template_kwargs:
    thinking: false
    enable_thinking: false
thinking_open: false
output: <|content|>OK
expect:
  content: OK
  reasoning_content: ""
  tool_calls: []
  finish_reason: stop
