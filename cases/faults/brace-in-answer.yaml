# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/brace-in-answer
title: A brace in a plain answer gives no error
tags:
  - fault
source: conform minimize of llama3/answer-with-code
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
output: "def{:"
expect:
  content: "def{:"
  reasoning_content: ""
  tool_calls: []
  finish_reason: stop
