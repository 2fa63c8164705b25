# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: gemma4/string-like-number
title: Strings that look like a number and a boolean
tags:
  - call
  - types
format: gemma4
request:
  messages:
    - role: user
      content: Unlock the room named true with the pin 4071.
  tools:
    - type: function
      function:
        name: unlock_door
        description: Unlock a door
        parameters:
          type: object
          properties:
            pin:
              type: string
            room:
              type: string
          required:
            - pin
            - room
thinking_open: false
output: <|tool_call>call:unlock_door{pin:<|"|>4071<|"|>,room:<|"|>true<|"|>}<tool_call|>
expect:
  reasoning_content: ""
  content: ""
  tool_calls:
    - name: unlock_door
      arguments:
        pin: "4071"
        room: "true"
  finish_reason: tool_calls
