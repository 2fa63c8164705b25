# What the table in docs/reference/formats.md says of each format.
harmony:
  models: gpt-oss
  call: A message to `functions.NAME`, with a JSON body
deepseek-v3.1:
  models: DeepSeek V3.1
  call: The name, a separator, and JSON
deepseek-r1:
  models: DeepSeek R1, its distilled models, and V3
  call: The name, and JSON in a code fence
deepseek-dsml:
  models: DeepSeek V3.2, V4 and V4.1
  call: Tags, with a flag on each value that says whether it is a string
hermes:
  models: Hermes, Qwen2.5, Qwen3, QwQ
  call: JSON inside `<tool_call>`
qwen3-coder:
  models: Qwen3-Coder, Qwen3.5, Nemotron 3
  call: Tags around unquoted values
llama3:
  models: Llama 3.1 to 3.3
  call: JSON with no tags, or `NAME.call(...)`
mistral-nemo:
  models: Mistral Nemo
  call: A JSON list
mistral:
  models: Mistral Small 3.2, Ministral, Devstral
  call: The name, `[ARGS]`, and JSON
glm:
  models: GLM 4.5 to 4.7
  call: Tags around each key and each value
kimi-k2:
  models: Kimi K2
  call: An id that contains the name, and JSON
minimax-m2:
  models: MiniMax M2
  call: Tags around unquoted values
gemma4:
  models: Gemma 4
  call: Unquoted keys, and strings without escapes
command-r7b:
  models: Command R7B, Cohere2MoE
  call: A JSON list with its own key names
granite:
  models: Granite 3
  call: A JSON list
functionary-v3.2:
  models: Functionary 3.2
  call: "`>>>NAME`, and JSON"
pythonic:
  models: LFM2
  call: A list of Python calls
minimax-m3:
  models: MiniMax M3
  call: A tag for each key, with lists and objects as nested tags
kimi-k3:
  models: Kimi K3
  call: Elements around unquoted values, each with its type
muse-glimmer:
  models: Muse Glimmer
  call: A message to the tool, with tags around unquoted values
llama4:
  models: Llama 4
  call: A list of Python calls, or JSON
olmo3:
  models: Olmo 3
  call: Python calls, one on each line
seed-oss:
  models: Seed-OSS
  call: Tags around unquoted values
functiongemma:
  models: FunctionGemma
  call: Unquoted keys, and strings between `<escape>` tokens
