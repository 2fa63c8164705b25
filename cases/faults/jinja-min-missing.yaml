# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/jinja-min-missing
title: A template can take the minimum of a list
tags:
  - fault
source: conform minimize of template/later-turn-answer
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
    - role: assistant
      content: ""
      tool_calls:
        - id: Rt4nV8cW0
          type: function
          function:
            name: next_train
            arguments: "{}"
    - role: tool
      tool_call_id: Rt4nV8cW0
      content: Hi
  chat_template_kwargs:
    thinking: false
    enable_thinking: false
thinking_open: false
output: OK
expect:
  content: OK
  reasoning_content: ""
  tool_calls: []
  finish_reason: stop
