# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: deepseek-r1/unicode
title: Accents, other scripts and emoji
tags:
  - call
  - unicode
format: deepseek-r1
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
  chat_template_kwargs:
    thinking: true
    enable_thinking: true
thinking_open: true
output: "That is simple.\n</think>\n\n<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>post_note\n```json\n{\"text\": \"Grüße aus Łódź, 東京 и مرحبا 👩‍🔧\"}\n```<｜tool▁call▁end｜><｜tool▁calls▁end｜>"
expect:
  reasoning_content: That is simple.
  content: ""
  tool_calls:
    - name: post_note
      arguments:
        text: "Grüße aus Łódź, 東京 и مرحبا 👩‍🔧"
  finish_reason: tool_calls
