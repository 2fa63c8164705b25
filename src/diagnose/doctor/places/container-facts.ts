// How a container on this machine was started, as Docker or Podman tells it. Nothing that they tell is run.
import { asArray, asObject, asString, type Json, type JsonObject, tryParseJson } from "../../../util/json.js";
import { findOnPath } from "../../../util/processes/local-process.js";
import { readOutput } from "../../../util/processes/output.js";
import { portOf } from "../../../util/this-machine.js";

const TOOLS = ["docker", "podman"];
const LABEL = "com.docker.compose.";

export interface ComposeService {
  project: string;
  service: string;
  folder: string;
  files: string[];
  variableFiles: string[];
}

export interface Container {
  tool: string;
  name: string;
  /** What follows its entry point. Undefined where a shell stands between it and the server. */
  args?: string[];
  /** The port inside that is published at the server's address. */
  innerPort?: string;
  networks: string[];
  compose?: ComposeService;
}

const asWords = (value: Json | undefined): string[] => asArray(value).map(asString);

function readCompose(labels: JsonObject): ComposeService | undefined {
  const read = (name: string): string => asString(labels[LABEL + name]);
  const readList = (name: string): string[] => read(name).split(",").filter(Boolean);
  const files = readList("project.config_files");
  if (!read("service") || files.length === 0) return undefined;
  return {
    project: read("project"),
    service: read("service"),
    folder: read("project.working_dir"),
    files,
    variableFiles: readList("project.environment_file"),
  };
}

function findInnerPort({ NetworkSettings }: JsonObject, port: number): string | undefined {
  const isAtPort = (bindings: Json | undefined): boolean =>
    asArray(bindings).some((each) => Number(asObject(each).HostPort) === port);
  const ports = Object.entries(asObject(asObject(NetworkSettings).Ports));
  return ports.find(([, bindings]) => isAtPort(bindings))?.[0].split("/")[0];
}

function readContainer(tool: string, shown: JsonObject, port: number): Container {
  const { Entrypoint, Cmd, Labels } = asObject(shown.Config);
  const hasShell = [...asWords(Entrypoint), ...asWords(Cmd)].some((word) =>
    /^(?:.*\/)?(?:ba|da|a)?sh$/.test(word),
  );
  return {
    tool,
    name: asString(shown.Name).replace(/^\//, ""),
    args: hasShell ? undefined : asWords(Cmd),
    innerPort: findInnerPort(shown, port),
    networks: Object.keys(asObject(asObject(shown.NetworkSettings).Networks)),
    compose: readCompose(asObject(Labels)),
  };
}

/** Undefined where neither tool is at hand, or the user may not ask it. */
export async function findContainer(url: URL, id?: string): Promise<Container | undefined> {
  const port = portOf(url);
  for (const tool of TOOLS.filter(findOnPath)) {
    const ids =
      id === undefined ? ((await readOutput([tool, "ps", "--quiet"])).match(/\p{AHex}+/gu) ?? []) : [id];
    if (ids.length === 0) continue;
    const shown = asArray(tryParseJson(await readOutput([tool, "container", "inspect", ...ids])));
    const all = shown.map((each) => readContainer(tool, asObject(each), port));
    const fitting = id === undefined ? all.filter(({ innerPort }) => innerPort !== undefined) : all;
    if (fitting.length === 1) return fitting[0];
  }
  return undefined;
}
