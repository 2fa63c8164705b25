version: 1
id: sample
title: Every field of a version 1 case
tags: [sample]
source: https://example.org/report
api: chat
format: qwen3-coder
template: sample.jinja
server_args: [--reasoning-budget, -1]
live: false
request:
  messages:
    - role: user
      content: Track it.
  tools:
    - type: function
      function:
        name: track
        parameters:
          type: object
          properties:
            number: { type: integer }
            note: { type: string }
thinking_open: true
cut_off: false
output: |-
  Hm.
  </think>
  <tool_call>
  <function=track>
  <parameter=number>
  9007199254740993
  </parameter>
  <parameter=note>
    by the door
  </parameter>
  </function>
expect:
  reasoning_content: Hm.
  content: null
  tool_calls:
    - name: track
      arguments: { number: 9007199254740993, note: "  by the door" }
  finish_reason: tool_calls
  findings: [malformed-output]
