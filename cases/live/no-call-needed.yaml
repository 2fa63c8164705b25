# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: live/no-call-needed
title: The model answers without a call
tags:
  - live
request:
  messages:
    - role: user
      content: "Reply with one word: hello."
  tools:
    - type: function
      function:
        name: set_oven
        description: Heat the oven
        parameters:
          type: object
          properties:
            celsius:
              type: integer
          required:
            - celsius
  max_tokens: 2048
expect:
  content:
    $pattern: "[Hh]ello"
  tool_calls: []
  finish_reason: stop
