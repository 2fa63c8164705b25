# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: harmony/unicode
title: Accents, other scripts and emoji
tags:
  - call
  - unicode
format: harmony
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
output: "<|channel|>commentary to=functions.post_note <|constrain|>json<|message|>{\"text\":\"Grüße aus Łódź, 東京 и مرحبا 👩‍🔧\"}"
expect:
  reasoning_content: ""
  content: ""
  tool_calls:
    - name: post_note
      arguments:
        text: "Grüße aus Łódź, 東京 и مرحبا 👩‍🔧"
  finish_reason: tool_calls
