# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: mistral-nemo/answer-with-code
title: An answer with a code fence, brackets and a link
tags:
  - content
format: mistral-nemo
request:
  messages:
    - role: user
      content: How do I add two numbers in Python?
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
output: |-
  Like this:

  ```python
  def add(a, b):
      return a + b  # {a: [b]}
  ```

  See [the tutorial](https://example.org).
expect:
  reasoning_content: ""
  content: |-
    Like this:

    ```python
    def add(a, b):
        return a + b  # {a: [b]}
    ```

    See [the tutorial](https://example.org).
  tool_calls: []
  finish_reason: stop
