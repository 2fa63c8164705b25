# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: live/no-arguments
title: A call to a tool without parameters
tags:
  - live
request:
  messages:
    - role: user
      content: List all my alarms.
  tools:
    - type: function
      function:
        name: list_alarms
        description: List all alarms
        parameters:
          type: object
          properties: {}
    - type: function
      function:
        name: set_oven
        description: Heat the oven
        parameters:
          type: object
          properties:
            celsius:
              type: integer
          required:
            - celsius
  max_tokens: 2048
expect:
  tool_calls:
    - name: list_alarms
      arguments: {}
  finish_reason: tool_calls
