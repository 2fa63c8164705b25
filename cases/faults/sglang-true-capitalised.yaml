# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/sglang-true-capitalised
title: The string true stays in small letters
tags:
  - fault
source: conform minimize of glm/string-like-number
format: glm
request:
  messages:
    - role: user
      content: Hi
  tools:
    - type: function
      function:
        name: unlock_door
        description: A tool
        parameters:
          type: object
          properties:
            room:
              type: string
thinking_open: false
output: |-
  
  <tool_call>unlock_door
  <arg_key>room</arg_key>
  <arg_value>true</arg_value>
  </tool_call>
expect:
  content: ""
  reasoning_content: ""
  tool_calls:
    - name: unlock_door
      arguments:
        room: "true"
  finish_reason: tool_calls
