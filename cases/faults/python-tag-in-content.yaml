# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/python-tag-in-content
title: The python tag before a call is no content
tags:
  - fault
source: conform minimize of llama3/python-tag
format: llama3
template: meta-llama-Llama-3.1-8B-Instruct.jinja
request:
  messages:
    - role: user
      content: Hi
  tools:
    - type: function
      function:
        name: next_train
        description: A tool
        parameters:
          type: object
          properties: {}
thinking_open: false
output: '<|python_tag|>{"name": "next_train", "parameters": {}}'
expect:
  tool_calls:
    - name: next_train
      arguments: {}
