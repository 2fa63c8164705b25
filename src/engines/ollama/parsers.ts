// Ollama's built-in parsers, by the format that each reads.

export const PARSERS: Record<string, string[]> = {
  "command-r7b": ["cohere"],
  "deepseek-v3.1": ["deepseek3"],
  functiongemma: ["functiongemma"],
  gemma4: ["gemma4", "gemma4-no-thinking"],
  glm: ["glm-4.7", "glm-ocr", "laguna", "poolside-v1"],
  harmony: ["harmony"],
  hermes: ["qwen3", "qwen3-thinking", "qwen3-vl-instruct", "qwen3-vl-thinking"],
  mistral: ["ministral"],
  "muse-glimmer": ["glimmer"],
  olmo3: ["olmo3"],
  pythonic: ["lfm2", "lfm2-thinking"],
  "qwen3-coder": ["qwen3-coder", "qwen3.5", "ornith", "nemotron-3-nano", "nemotron-3.5-nano"],
};

export const formatOfParser = (parser = ""): string | undefined =>
  Object.keys(PARSERS).find((format) => PARSERS[format]?.includes(parser));

/** Ollama picks one parser by the model's architecture, without a word in the Modelfile. */
export const impliedParser = (family: string): string | undefined =>
  /^gpt-?oss$/.test(family) ? "harmony" : undefined;
