# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: kimi-k2/quotes-and-backslashes
title: Quotes, backslashes and an entity stay as they are
tags:
  - call
  - code
format: kimi-k2
template: Kimi-K2-Instruct.jinja
request:
  messages:
    - role: user
      content: Post the path.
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
output: "<|tool_calls_section_begin|><|tool_call_begin|>functions.post_note:0<|tool_call_argument_begin|>{\"text\": \"It's in \\\"C:\\\\new\\\\table\\\" &amp; nowhere else\"}<|tool_call_end|><|tool_calls_section_end|>"
expect:
  reasoning_content: ""
  content: ""
  tool_calls:
    - name: post_note
      arguments:
        text: It's in "C:\new\table" &amp; nowhere else
  finish_reason: tool_calls
