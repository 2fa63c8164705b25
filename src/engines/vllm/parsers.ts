// The parsers that vLLM has for each format. The first row that fits counts.

/** With `renderer`, vLLM writes the prompt without a template. */
export const VLLM_PARSERS = [
  { format: "command-r7b", template: /Cohere2MoE/, tool: "cohere_command4", reasoning: "cohere_command4" },
  { format: "command-r7b", tool: "cohere_command3", reasoning: "cohere_command3" },
  {
    format: "deepseek-dsml",
    template: /V4\.1/,
    tool: "deepseek_v41",
    reasoning: "deepseek_v41",
    renderer: "deepseek_v41",
  },
  {
    format: "deepseek-dsml",
    template: /V4/,
    tool: "deepseek_v4",
    reasoning: "deepseek_v4",
    renderer: "deepseek_v4",
  },
  { format: "deepseek-dsml", tool: "deepseek_v32", reasoning: "deepseek_v3", renderer: "deepseek_v32" },
  { format: "deepseek-r1", tool: "deepseek_v3", reasoning: "deepseek_r1", alwaysThinks: true },
  { format: "deepseek-v3.1", tool: "deepseek_v31", reasoning: "deepseek_v3" },
  { format: "functiongemma", tool: "functiongemma" },
  { format: "gemma4", tool: "gemma4", reasoning: "gemma4" },
  { format: "glm", tool: "glm47", reasoning: "glm47" },
  { format: "granite", tool: "granite" },
  { format: "harmony", tool: "openai", reasoning: "openai_gptoss" },
  { format: "hermes", tool: "hermes", reasoning: "qwen3" },
  { format: "kimi-k2", tool: "kimi_k2", reasoning: "kimi_k2" },
  { format: "llama3", tool: "llama3_json" },
  { format: "llama4", tool: "llama4_pythonic" },
  { format: "minimax-m2", tool: "minimax_m2", reasoning: "minimax_m2" },
  { format: "minimax-m3", tool: "minimax_m3", reasoning: "minimax_m3" },
  { format: "mistral", tool: "mistral", reasoning: "mistral", unknownMarker: "[CALL_ID]" },
  { format: "mistral-nemo", tool: "mistral" },
  { format: "muse-glimmer", tool: "muse_glimmer", reasoning: "muse_glimmer" },
  { format: "olmo3", tool: "olmo3", reasoning: "olmo3" },
  { format: "pythonic", tool: "lfm2", reasoning: "qwen3" },
  { format: "qwen3-coder", template: /Nemotron/, tool: "qwen3_coder", reasoning: "nemotron_v3" },
  { format: "qwen3-coder", tool: "qwen3_coder", reasoning: "qwen3" },
  { format: "seed-oss", tool: "seed_oss", reasoning: "seed_oss" },
];

/** Other names of the same parsers. */
export const VLLM_ALIASES = { glm45: "glm47", qwen3_xml: "qwen3_coder", llama4_json: "llama3_json" };

/** The user's flags that a render server gets, besides the parsers. Any other may make it listen, download or need a GPU. */
export const VLLM_PASSED_FLAGS = [
  "--chat-template-content-format",
  "--default-chat-template-kwargs",
  "--exclude-tools-when-tool-choice-none",
  "--reasoning-parser-plugin",
  "--tool-parser-plugin",
];
