# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: command-r7b/draft-in-reasoning
title: A call that is only drafted in the reasoning
tags:
  - reasoning
  - draft
format: command-r7b
request:
  messages:
    - role: user
      content: Do trains run from Leiden?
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
thinking_open: false
output: |-
  <|START_THINKING|>I could send <|START_ACTION|>[
      {"tool_call_id": "0", "tool_name": "next_train", "parameters": {"station": "Leiden"}}
  ]<|END_ACTION|> but there is no need.<|END_THINKING|><|START_RESPONSE|>Yes, all day.<|END_RESPONSE|>
expect:
  reasoning_content: |-
    I could send <|START_ACTION|>[
        {"tool_call_id": "0", "tool_name": "next_train", "parameters": {"station": "Leiden"}}
    ]<|END_ACTION|> but there is no need.
  content: Yes, all day.
  tool_calls: []
  finish_reason: stop
