# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/draft-called
title: A call that is only drafted in the thinking is not made
tags:
  - fault
source: conform minimize of hermes/draft-in-reasoning
format: hermes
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
    thinking: true
    enable_thinking: true
thinking_open: false
output: |-
  <think>
  send<tool_call>
  {"name":"next_train","arguments":{}}
  </tool_call>
  </think>

  OK
expect:
  content: OK
  reasoning_content: |-
    send<tool_call>
    {"name":"next_train","arguments":{}}
    </tool_call>
  tool_calls: []
  finish_reason: stop
