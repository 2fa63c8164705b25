// An override for the server's Compose file, or what to add to its `docker run`.

import { basename, posix, relative, sep } from "node:path";
import { stringify } from "yaml";
import { flags } from "../../../core/options.js";
import { FlagSyntax } from "../../../engines/flags.js";
import type { FixFiles, StartEdit, Step } from "../../../engines/places.js";
import { findInstallFolder, OWN_SCRIPT } from "../own-program.js";
import { askForSecret } from "../printed-command.js";
import { writeByHand } from "./by-hand.js";
import type { ComposeService, Container } from "./container-facts.js";
import type { SeparateProxy } from "./proxy.js";
import { withoutSecrets } from "./secret-variables.js";

const NODE_IMAGE = "node:22-slim";
const PROXY_SERVICE = "conform-proxy";

/** Compose fills variables into every value. */
const asData = (text: string): string => text.replaceAll("$", () => "$$");
const COMPOSE_SYNTAX = { escape: asData, refer: (variable: string) => `\${${variable}:?}` };

/** Older readers take a bare `no` or `8080:8080` for something other than text. */
const toYaml = (value: object): string =>
  stringify(value, {
    defaultStringType: "QUOTE_DOUBLE",
    defaultKeyType: "PLAIN",
    lineWidth: 0,
    doubleQuotedAsJSON: true,
  });

function writeOverride(
  tool: string,
  compose: ComposeService,
  service: string,
  content: object,
  files: FixFiles,
): Step {
  const excerpt = toYaml(content);
  const file = files.save(`compose.${service}`, ".yaml", excerpt);
  const words = [
    ...[tool, "compose", "--project-name", compose.project, "--project-directory", compose.folder],
    ...compose.variableFiles.flatMap((each) => ["--env-file", each]),
    ...[...compose.files, file].flatMap((each) => ["--file", each]),
    ...["up", "--detach", service],
  ];
  const text = `Start ${service} with this override, in the shell from which you start it now. To keep it, copy its lines into ${compose.files[0]}.`;
  return { text, file, excerpt, commands: [{ words }] };
}

async function editService(
  { tool, args = [] }: Container,
  compose: ComposeService,
  edit: StartEdit,
  syntax: FlagSyntax,
  files: FixFiles,
): Promise<Step[]> {
  const { add, drop, variables } = edit;
  const command =
    add.length + drop.length > 0
      ? await withoutSecrets(syntax.edit(args, drop, add), COMPOSE_SYNTAX)
      : undefined;
  const entries = Object.entries(variables).map(([name, value]) => [name, asData(value)]);
  const service = {
    command: command?.words,
    environment: entries.length > 0 ? Object.fromEntries(entries) : undefined,
  };
  return [
    ...(command?.variables ?? []).map((name) => ({ text: askForSecret(name) })),
    writeOverride(tool, compose, compose.service, { services: { [compose.service]: service } }, files),
  ];
}

/** The rest of that command is the user's own, with all that confines the container. */
function addToRun({ add, drop, variables }: StartEdit, container: Container | undefined): Step[] {
  const options = Object.entries(variables).flatMap(([name, value]) => ["--env", `${name}=${value}`]);
  const run = `${container?.tool ?? "docker"} run`;
  const orCompose = (key: string): string => (container ? "" : ` (in a Compose file, under ${key})`);
  return [
    ...(options.length > 0
      ? [{ text: `Add this to your ${run}, before the image${orCompose("environment")}:`, words: options }]
      : []),
    ...(add.length > 0
      ? [{ text: `Add this at the end of your ${run}${orCompose("command")}:`, words: add }]
      : []),
    ...(drop.length > 0 ? [{ text: `Take ${drop.join(" and ")} out of it.` }] : []),
    {
      text: `Then remove the container${container ? ` ${container.name}` : ""} and run it anew, since a restart keeps its settings. What is in no volume goes with it.`,
    },
  ];
}

export async function writeForContainer(
  container: Container | undefined,
  edit: StartEdit,
  files: FixFiles,
  syntax = new FlagSyntax(),
): Promise<Step[]> {
  const changesFlags = edit.add.length + edit.drop.length > 0;
  if (container && !container.args && changesFlags)
    return writeByHand(
      edit,
      `the shell command that the container ${container.name} runs`,
      "Then create the container anew.",
    );
  return container?.compose
    ? editService(container, container.compose, edit, syntax, files)
    : addToRun(edit, container);
}

/** Only this machine can reach it, whoever can reach the server. Undefined unless Compose publishes the server's port. */
export function writeProxyService(
  container: Container,
  proxy: SeparateProxy,
  { port, upstream }: { port: string; upstream: URL },
  files: FixFiles,
): Step[] | undefined {
  const { tool, compose, innerPort, networks } = container;
  if (!compose || innerPort === undefined) return undefined;
  const installFolder = findInstallFolder();
  const mounted = posix.join("/conform", basename(installFolder));
  const script = posix.join(mounted, ...relative(installFolder, OWN_SCRIPT).split(sep));
  const inside = (file: string): string => posix.join("/settings", basename(file));
  const mount = (source: string, target: string) => ({
    type: "bind",
    source: asData(source),
    target: asData(target),
    read_only: true,
  });
  const words = proxy.words.slice(1).map((word) => (proxy.files.includes(word) ? inside(word) : word));
  const inNetwork = `${upstream.protocol}//${compose.service}:${innerPort}${upstream.pathname.replace(/\/$/, "")}`;
  const addresses = flags({ host: "0.0.0.0", port, upstream: inNetwork });
  const aliases = networks.map((_, at) => `conform-${at + 1}`);
  const service = {
    image: NODE_IMAGE,
    command: ["node", script, ...words, ...addresses].map(asData),
    ports: [`127.0.0.1:${port}:${port}`],
    volumes: [mount(installFolder, mounted), ...proxy.files.map((file) => mount(file, inside(file)))],
    networks: aliases,
    restart: "unless-stopped",
  };
  const joined = Object.fromEntries(
    networks.map((name, at) => [aliases[at], { name: asData(name), external: true }]),
  );
  const override = { services: { [PROXY_SERVICE]: service }, networks: joined };
  return [writeOverride(tool, compose, PROXY_SERVICE, override, files)];
}
