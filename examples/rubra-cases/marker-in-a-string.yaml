version: 1
id: rubra/marker-in-a-string
title: The closing word inside a string
format: rubra
request:
  messages:
    - role: user
      content: Post the closing word.
  tools:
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
output: 'starttoolcall{"name": "post_note", "arguments": {"text": "endtoolcall"}}endtoolcall'
expect:
  content: ""
  tool_calls:
    - name: post_note
      arguments:
        text: endtoolcall
