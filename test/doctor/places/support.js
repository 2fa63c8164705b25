// A running server as the doctor would have found it, and the steps that are written for it.
import { chmodSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { vi } from "vitest";
import { DiagnosisMasker } from "../../../src/diagnose/doctor/masking.ts";
import { openFixFiles } from "../../../src/diagnose/doctor/places/fix-files.ts";
import { openPlace, writeStart } from "../../../src/diagnose/doctor/places/start.ts";
import { printSteps } from "../../../src/diagnose/doctor/printed-command.ts";
import { ENGINES } from "../../../src/engines/registry.ts";
import { scratch } from "../../support/cli.js";
import { needsUnix } from "../../support/unix-only.js";

export const SECRET = "open-sesame-1234";

/** Each of these characters means something to one of the formats. */
export const AWKWARD = `100% $HOME \${PORT} "quoted" 'too' back\\slash ; # : é`;

export const LLAMA = ["/bin/true", "-m", "/models/a.gguf", "-c", "4096", "--special"];

export function running(engineId, place, { words, model = {}, url = "http://127.0.0.1:8080" } = {}) {
  const engine = ENGINES.find(({ traits }) => traits.id === engineId);
  return {
    server: { engine, title: engine.traits.title, url: new URL(url) },
    model: { id: "coder", ...model },
    process: words && { words },
    place,
  };
}

/** The only programs on PATH. Each prints its text, and cannot reach a real daemon. */
export function withPrograms(outputs = {}) {
  if (Object.keys(outputs).length > 0) needsUnix("/bin/sh");
  const scripts = Object.entries(outputs).flatMap(([name, text]) => [
    [name, `#!/bin/sh\nwhile IFS= read -r line; do printf '%s\\n' "$line"; done <"$0.txt"\n`],
    [`${name}.txt`, `${text}\n`],
  ]);
  const folder = scratch(Object.fromEntries(scripts));
  for (const name of Object.keys(outputs)) chmodSync(join(folder, name), 0o755);
  vi.stubEnv("PATH", folder);
}

export const newFolder = () => join(realpathSync(scratch()), "fixes");

export async function writeSteps(server, write) {
  const masker = new DiagnosisMasker(true);
  const steps = await write(await openPlace(server, openFixFiles(newFolder(), masker)));
  return printSteps(steps, masker);
}

export const edit = (change) => ({ add: [], drop: [], variables: {}, ...change });

export const writeEdit = (server, change) =>
  writeSteps(server, (context) => writeStart(edit(change), context));

/** As `docker container inspect` prints a container. */
export const inspected = ({ args = [], entry = ["/app/llama-server"], folder }) =>
  JSON.stringify([
    {
      Name: "/chat",
      Config: {
        Entrypoint: entry,
        Cmd: args,
        Labels: folder && {
          "com.docker.compose.project": "home",
          "com.docker.compose.service": "chat",
          "com.docker.compose.project.working_dir": folder,
          "com.docker.compose.project.config_files": join(folder, "compose.yaml"),
        },
      },
      NetworkSettings: { Ports: { "9000/tcp": [{ HostPort: "8080" }] }, Networks: { home_default: {} } },
    },
  ]);
