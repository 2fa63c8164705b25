import { liteLlmEngine } from "./litellm/engine.js";
import { llamaCppEngine } from "./llama-cpp/engine.js";
import { lmStudioEngine } from "./lm-studio/engine.js";
import { mlxEngine } from "./mlx/engine.js";
import { ollamaEngine } from "./ollama/engine.js";
import { omlxEngine } from "./omlx/engine.js";
import { sglangEngine } from "./sglang/engine.js";
import { vllmEngine } from "./vllm/engine.js";

/** A new engine is a folder beside this file, and an entry here. The first that fits a server counts. */
export const KNOWN_ENGINES = [
  llamaCppEngine,
  ollamaEngine,
  vllmEngine,
  sglangEngine,
  mlxEngine,
  omlxEngine,
  lmStudioEngine,
  liteLlmEngine,
] as const;
