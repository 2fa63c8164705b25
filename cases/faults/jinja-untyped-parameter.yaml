# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/jinja-untyped-parameter
title: A parameter without a type can be rendered
tags:
  - fault
source: conform minimize of template/ref-schema
format: seed-oss
template: ByteDance-Seed-OSS.jinja
request:
  messages:
    - role: user
      content: Hi
  tools:
    - type: function
      function:
        name: draw_line
        description: A tool
        parameters:
          type: object
          properties:
            width: {}
thinking_open: false
output: OK
expect:
  content: OK
  reasoning_content: ""
  tool_calls: []
  finish_reason: stop
