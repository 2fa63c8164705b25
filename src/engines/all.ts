import { llamaCppEngine } from "./llama-cpp/engine.js";
import { ollamaEngine } from "./ollama/engine.js";
import { sglangEngine } from "./sglang/engine.js";
import { vllmEngine } from "./vllm/engine.js";

/** A new engine is a folder beside this file, and an entry here. The first that fits a server counts. */
export const KNOWN_ENGINES = [llamaCppEngine, ollamaEngine, vllmEngine, sglangEngine] as const;
