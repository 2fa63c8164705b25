version: 1
id: rubra/two-calls
title: Two calls in a row
format: rubra
request:
  messages:
    - role: user
      content: Find the next train from Leiden, and heat the oven to 180.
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
        name: set_oven
        description: Heat the oven
        parameters:
          type: object
          properties:
            celsius:
              type: integer
          required:
            - celsius
output: 'starttoolcall{"name": "next_train", "arguments": {"station": "Leiden"}}endtoolcallstarttoolcall{"name": "set_oven", "arguments": {"celsius": 180}}endtoolcall'
expect:
  content: ""
  tool_calls:
    - name: next_train
      arguments:
        station: Leiden
    - name: set_oven
      arguments:
        celsius: 180
