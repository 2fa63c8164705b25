# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: deepseek-r1/typed-values
title: An enum, a fraction, a negative number and a boolean
tags:
  - call
  - types
format: deepseek-r1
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

  <｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>tune_radio
  ```json
  {"band": "fm", "megahertz": 98.4, "offset": -2, "stereo": false}
  ```<｜tool▁call▁end｜><｜tool▁calls▁end｜>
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
