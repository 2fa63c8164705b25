# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: live/nested-arguments
title: An object and a list of objects as arguments
tags:
  - live
request:
  messages:
    - role: user
      content: Order 3 packets of basil seeds, to floor 2 in the street Breestraat.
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
  max_tokens: 2048
expect:
  tool_calls:
    - name: order_seeds
      arguments:
        address:
          floor: 2
          street:
            $contains: Breestraat
        packets:
          - count: 3
            plant:
              $pattern: "[Bb]asil"
  finish_reason: tool_calls
