# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: qwen3-coder/unicode
title: Accents, other scripts and emoji
tags:
  - call
  - unicode
format: qwen3-coder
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
output: "<tool_call>\n<function=post_note>\n<parameter=text>\nGrüße aus Łódź, 東京 и مرحبا 👩‍🔧\n</parameter>\n</function>\n</tool_call>"
expect:
  reasoning_content: ""
  content: ""
  tool_calls:
    - name: post_note
      arguments:
        text: "Grüße aus Łódź, 東京 и مرحبا 👩‍🔧"
  finish_reason: tool_calls
