# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: glm/one-line-layout
title: The layout of 4.7, after open thinking
tags:
  - variant
  - thinking-open
format: glm
template: GLM-4.7-Flash.jinja
request:
  messages:
    - role: user
      content: When is the next train from Leiden?
  tools:
    - type: function
      function:
        name: next_train
        description: The next departure from a station
        parameters:
          type: object
          properties:
            station:
              type: string
          required:
            - station
  chat_template_kwargs:
    thinking: true
    enable_thinking: true
thinking_open: true
output: Look it up.</think><tool_call>next_train<arg_key>station</arg_key><arg_value>Leiden</arg_value></tool_call>
expect:
  tool_calls:
    - name: next_train
      arguments:
        station: Leiden
