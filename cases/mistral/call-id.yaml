# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: mistral/call-id
title: The call id of Small 3.2
tags:
  - variant
format: mistral
template: Mistral-Small-3.2-24B-Instruct-2506.jinja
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
output: '[TOOL_CALLS]next_train[CALL_ID]Kq7mT2xB0[ARGS]{"station": "Leiden"}'
expect:
  tool_calls:
    - name: next_train
      arguments:
        station: Leiden
