# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: glm/one-call
title: One call
tags:
  - call
format: glm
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
thinking_open: false
output: |-
  
  <tool_call>next_train
  <arg_key>station</arg_key>
  <arg_value>Leiden</arg_value>
  </tool_call>
expect:
  reasoning_content: ""
  content: ""
  tool_calls:
    - name: next_train
      arguments:
        station: Leiden
  finish_reason: tool_calls
