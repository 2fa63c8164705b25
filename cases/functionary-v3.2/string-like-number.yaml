# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: functionary-v3.2/string-like-number
title: Strings that look like a number and a boolean
tags:
  - call
  - types
format: functionary-v3.2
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
  unlock_door
  {"pin": "4071", "room": "true"}
expect:
  reasoning_content: ""
  content: ""
  tool_calls:
    - name: unlock_door
      arguments:
        pin: "4071"
        room: "true"
  finish_reason: tool_calls
