import { commandR7b } from "./families/command-r7b.js";
import { deepseekDsml, deepseekR1, deepseekV31 } from "./families/deepseek.js";
import { functionary } from "./families/functionary.js";
import { functionGemma } from "./families/functiongemma.js";
import { gemma4 } from "./families/gemma4.js";
import { glm } from "./families/glm.js";
import { granite } from "./families/granite.js";
import { harmony } from "./families/harmony.js";
import { hermes } from "./families/hermes.js";
import { kimiK2 } from "./families/kimi-k2.js";
import { kimiK3 } from "./families/kimi-k3.js";
import { llama3 } from "./families/llama3.js";
import { llama4 } from "./families/llama4.js";
import { minimaxM2 } from "./families/minimax-m2.js";
import { minimaxM3 } from "./families/minimax-m3.js";
import { mistral, mistralNemo } from "./families/mistral.js";
import { museGlimmer } from "./families/muse-glimmer.js";
import { olmo3 } from "./families/olmo3.js";
import { pythonic } from "./families/pythonic.js";
import { qwen3Coder } from "./families/qwen3-coder.js";
import { seedOss } from "./families/seed-oss.js";
import { Registry } from "./registry.js";

export const builtinFormats = new Registry([
  harmony,
  deepseekV31,
  deepseekR1,
  deepseekDsml,
  hermes,
  qwen3Coder,
  llama3,
  mistralNemo,
  mistral,
  glm,
  kimiK2,
  minimaxM2,
  gemma4,
  commandR7b,
  granite,
  functionary,
  pythonic,
  minimaxM3,
  kimiK3,
  museGlimmer,
  llama4,
  olmo3,
  seedOss,
  functionGemma,
]);
