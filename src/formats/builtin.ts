import { commandR7b } from "./families/command-r7b.js";
import { deepseekDsml, deepseekR1, deepseekV31 } from "./families/deepseek.js";
import { functionary } from "./families/functionary.js";
import { gemma4 } from "./families/gemma4.js";
import { glm } from "./families/glm.js";
import { granite } from "./families/granite.js";
import { harmony } from "./families/harmony.js";
import { hermes } from "./families/hermes.js";
import { kimiK2 } from "./families/kimi-k2.js";
import { llama3 } from "./families/llama3.js";
import { minimaxM2 } from "./families/minimax-m2.js";
import { mistral, mistralNemo } from "./families/mistral.js";
import { pythonic } from "./families/pythonic.js";
import { qwen3Coder } from "./families/qwen3-coder.js";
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
]);
