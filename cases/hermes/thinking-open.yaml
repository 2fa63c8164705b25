# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: hermes/thinking-open
title: A call after thinking that the prompt opened
tags:
  - variant
  - thinking-open
format: hermes
template: Qwen-QwQ-32B.jinja
request:
  messages:
    - role: user
      content: When is the next train from Leiden?
  tools:
    - type: function
      function:
        name: next_train
        description: The next departure from a station
        parameters:
          type: object
          properties:
            station:
              type: string
          required:
            - station
  chat_template_kwargs:
    thinking: true
    enable_thinking: true
thinking_open: true
output: |-
  Look it up.
  </think>

  <tool_call>
  {"name": "next_train", "arguments": {"station": "Leiden"}}
  </tool_call>
expect:
  tool_calls:
    - name: next_train
      arguments:
        station: Leiden
