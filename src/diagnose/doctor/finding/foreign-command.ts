// A server's command line that the doctor cannot run with a model of its own. What it starts can be checked by its address.
import { win32 } from "node:path";
import { FlagSyntax } from "../../../engines/flags.js";
import { ENGINES } from "../../../engines/registry.js";

const CONTAINER_TOOL = /^(?:docker|podman|nerdctl)(?:-compose)?(?:\.exe)?$/;
const PYTHON = /^(?:python[\d.]*|py)(?:\.exe)?$/;
/** Such a wrapper was written for conform, which fills these in. */
const PLACEHOLDER = /\{(?:PORT|DIR)\}/;

const commonFlags = new FlagSyntax({ aliases: { "-p": "--publish" } });

export interface ForeignCommand {
  /** Such as "a container". */
  runs: string;
  /** On this machine. Undefined if the command does not tell. */
  port?: number;
}

/** `-p [ADDRESS:]OUTER:INNER`. With several, the one that leads to the server's `--port`. */
function findPublishedPort(words: readonly string[], inner: string | undefined): string | undefined {
  const published = commonFlags
    .list(words)
    .flatMap(({ name, values: [value = ""] }) =>
      name === "--publish" ? [/(\d+):(\d+)(?:\/tcp)?$/.exec(value)] : [],
    );
  return (published.find((ports) => ports?.[2] === inner) ?? published[0])?.[1];
}

function findUsualPort(module: string): number | undefined {
  return ENGINES.find(({ traits }) => module.startsWith(traits.id))?.running?.usualPorts[0];
}

export function readForeignCommand(words: readonly string[]): ForeignCommand | undefined {
  const firstFlag = words.findIndex((word) => word.startsWith("-"));
  const front = words.slice(0, firstFlag < 0 ? undefined : firstFlag).map((word) => win32.basename(word));
  const named = commonFlags.value(words, "--port");
  if (words.some((word) => PLACEHOLDER.test(word))) return undefined;
  if (front.some((word) => CONTAINER_TOOL.test(word)))
    return { runs: "a container", port: Number(findPublishedPort(words, named) ?? named) || undefined };
  const module = PYTHON.test(front.at(-1) ?? "") ? commonFlags.value(words, "-m") : undefined;
  return module === undefined || ENGINES.some((engine) => engine.ownsCommand?.(words))
    ? undefined
    : { runs: "a Python module", port: Number(named) || findUsualPort(module) };
}
