import type { CommonOptions } from "../../core/options.js";

/** What a run replays on. Each binary, server and parser may be written `LABEL=VALUE`, to name its column. */
export interface TargetOptions extends CommonOptions {
  /** Binaries or wrapper commands, on which raw output is replayed with no model. */
  llamaServer?: readonly string[];
  /** Ollama binaries, on which raw output is replayed with no model. */
  ollama?: readonly string[];
  /** vLLM binaries, or the URLs of servers that `vllm launch render` started. */
  vllm?: readonly string[];
  /** Python interpreters that have SGLang, whose parsers are tested. */
  sglang?: readonly string[];
  /** The server's own flags, which follow `--` on the command line. */
  serverArgs?: readonly string[];
  /** The folder in which templates are looked up by file name. Default: `CONFORM_TEMPLATES`. */
  templates?: string;
  /** Your own template: a file, GGUF, recording, URL or Hugging Face id. */
  template?: string;
  /** A GGUF file, whose header gives the template and the token types. */
  modelFile?: string;
  /** How many other cuts of an output into tokens to stream. */
  cuts?: number;
  seed?: number;
  /** How many puppet servers work at once. Default: one a core. */
  jobs?: number;
  /** The URLs of live models. */
  server?: readonly string[];
  /** The model name to send to them, or the Ollama model whose renderer and parser are tested. */
  model?: string;
  /** How often each request is sent, for pass rates. */
  repeat?: number;
  /** How many requests may be under way to one server. */
  concurrency?: number;
  /** JavaScript modules whose parser is tested. */
  parser?: readonly string[];
  /** Commands whose parser is tested. They speak JSON lines. */
  parserCmd?: readonly string[];
  /** False asks servers for whole replies only. */
  stream?: boolean;
  /** Seconds after which a target counts as hung. */
  timeout?: number;
  /** Gets a line before each slow step, such as a start of vLLM. */
  onProgress?(line: string): void;
}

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
