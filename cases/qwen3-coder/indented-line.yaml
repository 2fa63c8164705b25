# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: qwen3-coder/indented-line
title: A single indented line keeps all its spaces
tags:
  - variant
  - code
format: qwen3-coder
request:
  messages:
    - role: user
      content: When is the next train from Leiden?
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
  <tool_call>
  <function=post_note>
  <parameter=text>
      yield row
  </parameter>
  </function>
  </tool_call>
expect:
  tool_calls:
    - name: post_note
      arguments:
        text: "    yield row"
