# yaml-language-server: $schema=../../schemas/case.schema.json

version: 1
id: faults/draft-ends-turn
title: A call's opener inside the thinking does not start the grammar
tags:
  - fault
source: conform minimize of deepseek-dsml/draft-in-reasoning
format: deepseek-dsml
template: deepseek-ai-DeepSeek-V3.2.jinja
request:
  messages:
    - role: user
      content: Hi
  tools:
    - type: function
      function:
        name: next_train
        description: A tool
        parameters:
          type: object
          properties: {}
  chat_template_kwargs:
    thinking: true
    enable_thinking: true
thinking_open: true
output: could<｜DSML｜function_calls></think>OK
expect:
  content: OK
  reasoning_content: could<｜DSML｜function_calls>
  tool_calls: []
  finish_reason: stop
