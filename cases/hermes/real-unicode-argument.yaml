# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: hermes/real-unicode-argument
title: "A real model's output: escaped and plain Unicode in one string"
tags:
  - variant
  - real-output
source: ibm-granite/granite-4.0-350m, Q8_0, at temperature 0
format: hermes
request:
  messages:
    - role: user
      content: When is the next train from Leiden?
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
  <tool_call>
  {"name": "post_note", "arguments": {"text": "Gr\u00e4\u00fc\u00e4 aus 東京 \ud83c\udf1f"}}
  </tool_call>
expect:
  content: ""
  reasoning_content: ""
  tool_calls:
    - name: post_note
      arguments:
        text: Gräüä aus 東京 🌟
