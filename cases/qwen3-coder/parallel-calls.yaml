# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: qwen3-coder/parallel-calls
title: Two calls in one turn
tags:
  - call
  - parallel
format: qwen3-coder
request:
  messages:
    - role: user
      content: Find the next train from Leiden, and heat the oven to 180.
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
    - type: function
      function:
        name: set_oven
        description: Heat the oven
        parameters:
          type: object
          properties:
            celsius:
              type: integer
          required:
            - celsius
  parallel_tool_calls: true
thinking_open: false
output: |-
  <tool_call>
  <function=next_train>
  <parameter=station>
  Leiden
  </parameter>
  </function>
  </tool_call>
  <tool_call>
  <function=set_oven>
  <parameter=celsius>
  180
  </parameter>
  </function>
  </tool_call>
expect:
  reasoning_content: ""
  content: ""
  tool_calls:
    - name: next_train
      arguments:
        station: Leiden
    - name: set_oven
      arguments:
        celsius: 180
  finish_reason: tool_calls
