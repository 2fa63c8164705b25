# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: command-r7b/markers-in-string
title: The format's own markers inside a string
tags:
  - call
  - markers
source: https://github.com/vllm-project/vllm/issues/45167
format: command-r7b
request:
  messages:
    - role: user
      content: Post a note that lists your markers.
  tools:
    - type: function
      function:
        name: post_note
        description: Post a note
        parameters:
          type: object
          properties:
            text:
              type: string
          required:
            - text
thinking_open: false
output: |-
  <|START_ACTION|>[
      {"tool_call_id": "0", "tool_name": "post_note", "parameters": {"text": "Markers: <|START_THINKING|> <|END_THINKING|> <|START_RESPONSE|> <|END_RESPONSE|> <|START_ACTION|> <|END_ACTION|> and no more."}}
  ]<|END_ACTION|>
expect:
  reasoning_content: ""
  content: ""
  tool_calls:
    - name: post_note
      arguments:
        text: "Markers: <|START_THINKING|> <|END_THINKING|> <|START_RESPONSE|> <|END_RESPONSE|> <|START_ACTION|> <|END_ACTION|> and no more."
  finish_reason: tool_calls
