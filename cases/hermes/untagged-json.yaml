# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: hermes/untagged-json
title: JSON in prose is no call
tags:
  - variant
source: https://github.com/ggml-org/llama.cpp/issues/18183
format: hermes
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
output: 'Send {"name": "next_train", "arguments": {"station": "Leiden"}} to get it.'
expect:
  content: 'Send {"name": "next_train", "arguments": {"station": "Leiden"}} to get it.'
  tool_calls: []
