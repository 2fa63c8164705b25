# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: kimi-k2/no-arguments
title: A call with no arguments
tags:
  - call
  - no-arguments
format: kimi-k2
template: Kimi-K2-Instruct.jinja
request:
  messages:
    - role: user
      content: Which alarms are set?
  tools:
    - type: function
      function:
        name: list_alarms
        description: List all alarms
        parameters:
          type: object
          properties: {}
thinking_open: false
output: <|tool_calls_section_begin|><|tool_call_begin|>functions.list_alarms:0<|tool_call_argument_begin|>{}<|tool_call_end|><|tool_calls_section_end|>
expect:
  reasoning_content: ""
  content: ""
  tool_calls:
    - name: list_alarms
      arguments: {}
  finish_reason: tool_calls
