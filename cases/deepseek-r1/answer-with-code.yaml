# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: deepseek-r1/answer-with-code
title: An answer with a code fence, brackets and a link
tags:
  - content
format: deepseek-r1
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
  chat_template_kwargs:
    thinking: true
    enable_thinking: true
thinking_open: true
output: |-
  That is simple.
  </think>

  Like this:

  ```python
  def add(a, b):
      return a + b  # {a: [b]}
  ```

  See [the tutorial](https://example.org).
expect:
  reasoning_content: That is simple.
  content: |-
    Like this:

    ```python
    def add(a, b):
        return a + b  # {a: [b]}
    ```

    See [the tutorial](https://example.org).
  tool_calls: []
  finish_reason: stop
