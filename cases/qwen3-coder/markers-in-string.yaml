# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: qwen3-coder/markers-in-string
title: The format's own markers inside a string
tags:
  - call
  - markers
source: https://github.com/vllm-project/vllm/issues/45167
format: qwen3-coder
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
thinking_open: false
output: |-
  <tool_call>
  <function=post_note>
  <parameter=text>
  Markers: <think> </think> <tool_call> </tool_call> <function= and no more.
  </parameter>
  </function>
  </tool_call>
expect:
  reasoning_content: ""
  content: ""
  tool_calls:
    - name: post_note
      arguments:
        text: "Markers: <think> </think> <tool_call> </tool_call> <function= and no more."
  finish_reason: tool_calls
