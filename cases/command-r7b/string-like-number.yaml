# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: command-r7b/string-like-number
title: Strings that look like a number and a boolean
tags:
  - call
  - types
format: command-r7b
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
output: |-
  <|START_ACTION|>[
      {"tool_call_id": "0", "tool_name": "unlock_door", "parameters": {"pin": "4071", "room": "true"}}
  ]<|END_ACTION|>
expect:
  reasoning_content: ""
  content: ""
  tool_calls:
    - name: unlock_door
      arguments:
        pin: "4071"
        room: "true"
  finish_reason: tool_calls
