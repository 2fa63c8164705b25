# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/ollama-parameter-dropped
title: A parameter named description reaches the prompt
tags:
  - fault
source: shortened from opencode/first-request
format: gemma4
request:
  messages:
    - role: user
      content: Hi
  tools:
    - type: function
      function:
        name: task
        description: A tool
        parameters:
          type: object
          properties:
            description:
              type: string
              description: What the task is for
          required:
            - description
thinking_open: false
output: OK
expect:
  content: OK
  tool_calls: []
  finish_reason: stop
