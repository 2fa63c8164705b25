# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: deepseek-r1/string-like-number
title: Strings that look like a number and a boolean
tags:
  - call
  - types
format: deepseek-r1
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
  chat_template_kwargs:
    thinking: true
    enable_thinking: true
thinking_open: true
output: |-
  That is simple.
  </think>

  <｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>unlock_door
  ```json
  {"pin": "4071", "room": "true"}
  ```<｜tool▁call▁end｜><｜tool▁calls▁end｜>
expect:
  reasoning_content: That is simple.
  content: ""
  tool_calls:
    - name: unlock_door
      arguments:
        pin: "4071"
        room: "true"
  finish_reason: tool_calls
