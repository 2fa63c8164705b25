# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: live/tool-choice-required
title: tool_choice required gives a call, though none is asked for
tags:
  - live
request:
  messages:
    - role: user
      content: Good morning! Any alarms for me?
  tools:
    - type: function
      function:
        name: list_alarms
        description: List all alarms
        parameters:
          type: object
          properties: {}
  tool_choice: required
  parallel_tool_calls: false
  max_tokens: 2048
expect:
  tool_calls:
    - name: list_alarms
  finish_reason: tool_calls
