# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/second-invoke-refused
title: A second call in one block is allowed
tags:
  - fault
source: conform minimize of template/parallel-calls
format: minimax-m2
template: MiniMax-M2.jinja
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
    - type: function
      function:
        name: set_oven
        description: A tool
        parameters:
          type: object
          properties: {}
  parallel_tool_calls: true
  chat_template_kwargs:
    thinking: true
    enable_thinking: true
thinking_open: true
output: |-
  OK
  </think>


  <minimax:tool_call>
  <invoke name="next_train">
  </invoke>
  <invoke name="set_oven">
  </invoke>
  </minimax:tool_call>
expect:
  content: ""
  tool_calls:
    - name: next_train
      arguments: {}
    - name: set_oven
      arguments: {}
  finish_reason: tool_calls
