# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/minicpm-call-lost
title: A MiniCPM5 call is a call
tags:
  - fault
source: conform minimize of template/one-call
format: derived-91375c5e
format_declaration:
  id: derived-91375c5e
  calls:
    syntax: pattern
    open: <function name="
    body:
      shape: tags
      afterName: '">'
      parameter:
        open: <param name="
        afterKey: '">'
        close: </param>
    end: </function>
    close: ""
  thinking:
    open: <think>
    close: </think>
  endTokens:
    - <|im_end|>
  tokens:
    - <think>
    - </think>
    - </param>
    - </function>
  derived: true
template: openbmb-MiniCPM5-1B.jinja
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
output: <function name="next_train"></function>
expect:
  content: ""
  reasoning_content: ""
  tool_calls:
    - name: next_train
      arguments: {}
  finish_reason: tool_calls
