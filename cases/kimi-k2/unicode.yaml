# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: kimi-k2/unicode
title: Accents, other scripts and emoji
tags:
  - call
  - unicode
format: kimi-k2
template: Kimi-K2-Instruct.jinja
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
output: "<|tool_calls_section_begin|><|tool_call_begin|>functions.post_note:0<|tool_call_argument_begin|>{\"text\": \"Grüße aus Łódź, 東京 и مرحبا 👩‍🔧\"}<|tool_call_end|><|tool_calls_section_end|>"
expect:
  reasoning_content: ""
  content: ""
  tool_calls:
    - name: post_note
      arguments:
        text: "Grüße aus Łódź, 東京 и مرحبا 👩‍🔧"
  finish_reason: tool_calls
