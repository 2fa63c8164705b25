# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: command-r7b/unicode
title: Accents, other scripts and emoji
tags:
  - call
  - unicode
format: command-r7b
request:
  messages:
    - role: user
      content: Post my greeting.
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
output: "<|START_ACTION|>[\n    {\"tool_call_id\": \"0\", \"tool_name\": \"post_note\", \"parameters\": {\"text\": \"Grüße aus Łódź, 東京 и مرحبا 👩‍🔧\"}}\n]<|END_ACTION|>"
expect:
  reasoning_content: ""
  content: ""
  tool_calls:
    - name: post_note
      arguments:
        text: "Grüße aus Łódź, 東京 и مرحبا 👩‍🔧"
  finish_reason: tool_calls
