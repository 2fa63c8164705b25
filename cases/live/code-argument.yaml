# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: live/code-argument
title: Code keeps its indentation, quotes and backslashes
tags:
  - live
request:
  messages:
    - role: user
      content: |-
        Write exactly this code to the file tabs.py:

        ```python
        def split(line):
            return line.split("\t")
        ```
  tools:
    - type: function
      function:
        name: write_file
        description: Write a file
        parameters:
          type: object
          properties:
            path:
              type: string
            text:
              type: string
          required:
            - path
            - text
  max_tokens: 2048
expect:
  tool_calls:
    - name: write_file
      arguments:
        path:
          $contains: tabs.py
        text:
          $contains: |-
            def split(line):
                return line.split("\t")
  finish_reason: tool_calls
