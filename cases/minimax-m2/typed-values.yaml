# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: minimax-m2/typed-values
title: An enum, a fraction, a negative number and a boolean
tags:
  - call
  - types
format: minimax-m2
request:
  messages:
    - role: user
      content: Tune to 98.4 FM in mono, two steps down.
  tools:
    - type: function
      function:
        name: tune_radio
        description: Tune the radio
        parameters:
          type: object
          properties:
            band:
              type: string
              enum:
                - am
                - fm
            megahertz:
              type: number
            offset:
              type: integer
            stereo:
              type: boolean
          required:
            - band
            - megahertz
            - offset
            - stereo
  chat_template_kwargs:
    thinking: true
    enable_thinking: true
thinking_open: true
output: |-
  That is simple.
  </think>

  <minimax:tool_call>
  <invoke name="tune_radio">
  <parameter name="band">fm</parameter>
  <parameter name="megahertz">98.4</parameter>
  <parameter name="offset">-2</parameter>
  <parameter name="stereo">false</parameter>
  </invoke>
  </minimax:tool_call>
expect:
  reasoning_content: That is simple.
  content: ""
  tool_calls:
    - name: tune_radio
      arguments:
        band: fm
        megahertz: 98.4
        offset: -2
        stereo: false
  finish_reason: tool_calls
