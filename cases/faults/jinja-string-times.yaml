# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/jinja-string-times
title: A template may multiply a string
tags:
  - fault
source: conform minimize of functionary-v3.2/nested-schema
format: functionary-v3.2
request:
  messages:
    - role: user
      content: Hi
  tools:
    - type: function
      function:
        name: order_seeds
        description: A tool
        parameters:
          type: object
          properties:
            packets:
              type: array
              items:
                type: object
                properties:
                  plant:
                    type: string
thinking_open: false
output: |-
  all
  OK
expect:
  content: OK
  reasoning_content: ""
  tool_calls: []
  finish_reason: stop
