# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: minimax-m2/string-like-number
title: Strings that look like a number and a boolean
tags:
  - call
  - types
format: minimax-m2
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

  <minimax:tool_call>
  <invoke name="unlock_door">
  <parameter name="pin">4071</parameter>
  <parameter name="room">true</parameter>
  </invoke>
  </minimax:tool_call>
expect:
  reasoning_content: That is simple.
  content: ""
  tool_calls:
    - name: unlock_door
      arguments:
        pin: "4071"
        room: "true"
  finish_reason: tool_calls
