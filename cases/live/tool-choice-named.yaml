# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: live/tool-choice-named
title: A named tool is called, though another fits better
tags:
  - live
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
    - type: function
      function:
        name: post_note
        description: Post a note
        parameters:
          type: object
          properties:
            text:
              type: string
          required:
            - text
  tool_choice:
    type: function
    function:
      name: post_note
  max_tokens: 2048
expect:
  tool_calls:
    - name: post_note
      arguments:
        text:
          $any: true
