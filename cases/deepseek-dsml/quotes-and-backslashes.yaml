# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: deepseek-dsml/quotes-and-backslashes
title: Quotes, backslashes and an entity stay as they are
tags:
  - call
  - code
format: deepseek-dsml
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
output: |-
  

  <｜DSML｜function_calls>
  <｜DSML｜invoke name="post_note">
  <｜DSML｜parameter name="text" string="true">It's in "C:\new\table" &amp; nowhere else</｜DSML｜parameter>
  </｜DSML｜invoke>
  </｜DSML｜function_calls>
expect:
  reasoning_content: ""
  content: ""
  tool_calls:
    - name: post_note
      arguments:
        text: It's in "C:\new\table" &amp; nowhere else
  finish_reason: tool_calls
