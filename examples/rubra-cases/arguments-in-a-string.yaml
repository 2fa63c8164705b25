version: 1
id: rubra/arguments-in-a-string
title: The arguments are a string that holds an object
format: rubra
request:
  messages:
    - role: user
      content: Heat the oven to 180.
  tools:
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
output: 'starttoolcall{"name": "set_oven", "arguments": "{\"celsius\": 180}"}endtoolcall'
expect:
  content: ""
  tool_calls:
    - name: set_oven
      arguments:
        celsius: 180
