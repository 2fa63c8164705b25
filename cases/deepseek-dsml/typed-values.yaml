# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: deepseek-dsml/typed-values
title: An enum, a fraction, a negative number and a boolean
tags:
  - call
  - types
format: deepseek-dsml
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
thinking_open: false
output: |-
  

  <｜DSML｜function_calls>
  <｜DSML｜invoke name="tune_radio">
  <｜DSML｜parameter name="band" string="true">fm</｜DSML｜parameter>
  <｜DSML｜parameter name="megahertz" string="false">98.4</｜DSML｜parameter>
  <｜DSML｜parameter name="offset" string="false">-2</｜DSML｜parameter>
  <｜DSML｜parameter name="stereo" string="false">false</｜DSML｜parameter>
  </｜DSML｜invoke>
  </｜DSML｜function_calls>
expect:
  reasoning_content: ""
  content: ""
  tool_calls:
    - name: tune_radio
      arguments:
        band: fm
        megahertz: 98.4
        offset: -2
        stereo: false
  finish_reason: tool_calls
