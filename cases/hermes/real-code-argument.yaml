# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: hermes/real-code-argument
title: "A real model's output: code"
tags:
  - variant
  - real-output
source: ibm-granite/granite-4.0-350m, Q8_0, at temperature 0
format: hermes
request:
  messages:
    - role: user
      content: When is the next train from Leiden?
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
thinking_open: false
output: |-
  <tool_call>
  {"name": "write_file", "arguments": {"path": "tabs.py", "text": "def split(line):\n    return line.split('\t')"}}
  </tool_call>
expect:
  content: ""
  reasoning_content: ""
  tool_calls:
    - name: write_file
      arguments:
        path: tabs.py
        text: "def split(line):\n    return line.split('\t')"
