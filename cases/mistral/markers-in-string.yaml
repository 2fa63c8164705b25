# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: mistral/markers-in-string
title: The format's own markers inside a string
tags:
  - call
  - markers
source: https://github.com/vllm-project/vllm/issues/45167
format: mistral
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
output: '[TOOL_CALLS]post_note[ARGS]{"text": "Markers: [THINK] [/THINK] [TOOL_CALLS] [CALL_ID] [ARGS] and no more."}'
expect:
  reasoning_content: ""
  content: ""
  tool_calls:
    - name: post_note
      arguments:
        text: "Markers: [THINK] [/THINK] [TOOL_CALLS] [CALL_ID] [ARGS] and no more."
  finish_reason: tool_calls
