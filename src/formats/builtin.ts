import { deepseekV31 } from "./families/deepseek.js";
import { harmony } from "./families/harmony.js";
import { qwen3Coder } from "./families/qwen3-coder.js";
import { Registry } from "./registry.js";

export const builtinFormats = new Registry([harmony, deepseekV31, qwen3Coder]);
