# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: live/unicode-argument
title: Accents, Japanese and an emoji survive
tags:
  - live
request:
  messages:
    - role: user
      content: "Post a note with exactly this text: Grüße aus 東京 🚆"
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
  max_tokens: 2048
expect:
  tool_calls:
    - name: post_note
      arguments:
        text:
          $contains: Grüße aus 東京 🚆
  finish_reason: tool_calls
