# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/jinja-list-as-key
title: A list of types can be looked up in a table
tags:
  - fault
source: conform minimize of template/union-schema
format: hermes
template: NousResearch-Hermes-3-Llama-3.1-8B-tool_use.jinja
request:
  messages:
    - role: user
      content: Hi
  tools:
    - type: function
      function:
        name: book_room
        description: A tool
        parameters:
          type: object
          properties:
            wing:
              type:
                - string
                - "null"
thinking_open: false
output: OK
expect:
  content: OK
  reasoning_content: ""
  tool_calls: []
  finish_reason: stop
