import type { TargetOptions } from "./option-table.js";

export type { TargetOptions };

/** The options that name an engine other than llama-server. Each is also the id of its engine, and its flag. */
export const OTHER_ENGINE_KINDS = ["ollama", "vllm", "sglang"] as const;

/** The options that name targets. */
export const TARGET_KINDS = ["llamaServer", ...OTHER_ENGINE_KINDS, "server", "parser", "parserCmd"] as const;

export const namesOtherEngine = (options: TargetOptions): boolean =>
  OTHER_ENGINE_KINDS.some((kind) => options[kind]?.length);

export const namesTarget = (options: TargetOptions): boolean =>
  TARGET_KINDS.some((kind) => options[kind]?.length);

/** Whether a target makes use of the user's own template, whatever cases it runs. */
export const takesOwnTemplate = ({ llamaServer, vllm, sglang }: TargetOptions): boolean =>
  [llamaServer, vllm, sglang].some((values) => values?.length);

export const templatesFolder = ({ templates }: TargetOptions): string | undefined =>
  templates ?? (process.env.CONFORM_TEMPLATES || undefined);

export const OWN_TEMPLATE_UNUSED =
  "without --llama-server, --vllm or --sglang, --template and --model-file go only with the bundled cases or --generate";
