# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: glm/draft-in-reasoning
title: A call that is only drafted in the reasoning
tags:
  - reasoning
  - draft
format: glm
request:
  messages:
    - role: user
      content: Do trains run from Leiden?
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
thinking_open: false
output: |-
  
  <think>I could send <tool_call>next_train
  <arg_key>station</arg_key>
  <arg_value>Leiden</arg_value>
  </tool_call> but there is no need.</think>
  Yes, all day.
expect:
  reasoning_content: |-
    I could send <tool_call>next_train
    <arg_key>station</arg_key>
    <arg_value>Leiden</arg_value>
    </tool_call> but there is no need.
  content: Yes, all day.
  tool_calls: []
  finish_reason: stop
