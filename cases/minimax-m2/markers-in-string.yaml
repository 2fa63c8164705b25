# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: minimax-m2/markers-in-string
title: The format's own markers inside a string
tags:
  - call
  - markers
source: https://github.com/vllm-project/vllm/issues/45167
format: minimax-m2
request:
  messages:
    - role: user
      content: Post a note that lists your markers.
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
  chat_template_kwargs:
    thinking: true
    enable_thinking: true
thinking_open: true
output: |-
  That is simple.
  </think>

  <minimax:tool_call>
  <invoke name="post_note">
  <parameter name="text">Markers: <think> </think> <minimax:tool_call> </minimax:tool_call> and no more.</parameter>
  </invoke>
  </minimax:tool_call>
expect:
  reasoning_content: That is simple.
  content: ""
  tool_calls:
    - name: post_note
      arguments:
        text: "Markers: <think> </think> <minimax:tool_call> </minimax:tool_call> and no more."
  finish_reason: tool_calls
