# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: llama3/unicode
title: Accents, other scripts and emoji
tags:
  - call
  - unicode
format: llama3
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
output: "{\"name\": \"post_note\", \"parameters\": {\"text\": \"Grüße aus Łódź, 東京 и مرحبا 👩‍🔧\"}}"
expect:
  reasoning_content: ""
  content: ""
  tool_calls:
    - name: post_note
      arguments:
        text: "Grüße aus Łódź, 東京 и مرحبا 👩‍🔧"
  finish_reason: tool_calls
