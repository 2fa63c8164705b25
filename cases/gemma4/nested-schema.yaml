# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: gemma4/nested-schema
title: An object, and a list of objects
tags:
  - call
  - nested
format: gemma4
request:
  messages:
    - role: user
      content: Send two packets of kale and one of dill to Mill Lane, third floor.
  tools:
    - type: function
      function:
        name: order_seeds
        description: Order seeds
        parameters:
          type: object
          properties:
            address:
              type: object
              properties:
                floor:
                  type: integer
                street:
                  type: string
              required:
                - floor
                - street
            packets:
              type: array
              items:
                type: object
                properties:
                  count:
                    type: integer
                  plant:
                    type: string
                required:
                  - count
                  - plant
          required:
            - address
            - packets
thinking_open: false
output: <|tool_call>call:order_seeds{address:{floor:3,street:<|"|>Mill Lane<|"|>},packets:[{count:2,plant:<|"|>kale<|"|>},{count:1,plant:<|"|>dill<|"|>}]}<tool_call|>
expect:
  reasoning_content: ""
  content: ""
  tool_calls:
    - name: order_seeds
      arguments:
        address:
          floor: 3
          street: Mill Lane
        packets:
          - count: 2
            plant: kale
          - count: 1
            plant: dill
  finish_reason: tool_calls
