// A drop-in for the server's unit, and a unit for a proxy that stands on its own.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join } from "node:path";
import type { CommandWords, FixFiles, Step } from "../../../engines/places.js";
import type { ChosenServer, Place } from "../../../engines/running.js";
import { readOutput } from "../../../util/processes/output.js";
import { withAbsoluteProgram } from "../own-program.js";
import { type ServiceSettings, writeServiceLines } from "./unit-file.js";

export type Service = Extract<Place, { kind: "systemd" }>;

interface ServiceChange extends ServiceSettings {
  /** The files of the fix that the command names. */
  files: readonly string[];
}

/** Drop-ins are read in the order of their names. This one follows the `override.conf` of `systemctl edit`. */
const dropInName = (number: number): string => `zz-conform-${String(number).padStart(2, "0")}.conf`;
const PROXY_UNIT = "conform-proxy.service";

const userFolder = (): string => process.env.XDG_CONFIG_HOME || join(homedir(), ".config");
const settingsFolder = (isUserUnit: boolean): string => (isUserUnit ? userFolder() : "/etc");
const unitsFolder = (isUserUnit: boolean): string =>
  join(settingsFolder(isUserUnit), "systemd", isUserUnit ? "user" : "system");

/** An earlier fix may still be needed, so this one comes after it. */
function findFreeDropIn(folder: string): string {
  let number = 1;
  while (existsSync(join(folder, dropInName(number)))) number++;
  return join(folder, dropInName(number));
}

function commandsFor(isUserUnit: boolean) {
  const asOwner = isUserUnit || process.getuid?.() === 0 ? [] : ["sudo"];
  return {
    install: (from: string, to: string): CommandWords => ({
      words: [...asOwner, "install", "-D", "-m", "644", from, to],
    }),
    systemctl: (...words: string[]): CommandWords => ({
      words: [...asOwner, "systemctl", ...(isUserUnit ? ["--user"] : []), ...words],
    }),
  };
}

/** What the unit starts in the server's place. It may confine the server, or give it a key, so it has to stay. */
export async function findStartScript({ unit, isUserUnit }: Service, { process: found }: ChosenServer) {
  const scope = isUserUnit ? ["--user"] : [];
  const show = ["systemctl", ...scope, "show", "--property=ExecStart", "--value"];
  const shown = await readOutput([...show, "--", unit]);
  const path = /^\{ path=(.*?) ; argv/.exec(shown)?.[1];
  return path === undefined || basename(path) === basename(found?.words[0] ?? "") ? undefined : path;
}

export async function writeDropIn(
  { unit, isUserUnit }: Service,
  change: ServiceChange,
  files: FixFiles,
): Promise<Step[]> {
  // The service's user may not see the folder in which the doctor ran.
  const ownFolder = join(settingsFolder(isUserUnit), "conform", unit.replace(/\.service$/, ""));
  const installed = (file: string): string => join(ownFolder, basename(file));
  const secretsFile = join(ownFolder, "secrets.env");
  const moved = change.command?.map((word) => (change.files.includes(word) ? installed(word) : word));
  const command = moved && withAbsoluteProgram(moved);
  const { lines, secrets } = await writeServiceLines({ ...change, command }, secretsFile);
  const excerpt = `${lines.join("\n")}\n`;
  const file = files.save(unit, ".conf", excerpt);
  const { install, systemctl } = commandsFor(isUserUnit);
  const target = findFreeDropIn(join(unitsFolder(isUserUnit), `${unit}.d`));
  const keepSecrets = `First write ${secrets.map((name) => `${name}=…`).join(" and ")} into ${secretsFile}, with mode 600. The service does not start without it.`;
  const needsNode = !isUserUnit && change.command?.[0] === "conform";
  return [
    ...(secrets.length > 0 ? [{ text: keepSecrets }] : []),
    {
      text: `Give ${unit} this drop-in. Deleting ${target} takes it back.${needsNode ? " The service's user must be able to read Node and conform where they are." : ""}`,
      file,
      excerpt,
      commands: [
        ...change.files.map((each) => install(each, installed(each))),
        install(file, target),
        systemctl("daemon-reload"),
        systemctl("restart", unit),
      ],
    },
  ];
}

/** The proxy needs no rights, so it is a service of the user's own. */
export async function writeProxyUnit(command: readonly string[], files: FixFiles): Promise<Step[]> {
  const settings = { command: withAbsoluteProgram(command), variables: [], unset: [] };
  const { lines } = await writeServiceLines(settings, join(userFolder(), "conform", "secrets.env"));
  const service = lines.filter((line) => line !== "ExecStart=");
  const unit = ["[Unit]", "Description=conform proxy", "", ...service, "Restart=on-failure"];
  const excerpt = [...unit, "", "[Install]", "WantedBy=default.target", ""].join("\n");
  const file = files.save("conform-proxy", ".service", excerpt);
  const { install, systemctl } = commandsFor(true);
  const commands = [
    install(file, join(unitsFolder(true), PROXY_UNIT)),
    systemctl("daemon-reload"),
    systemctl("enable", PROXY_UNIT),
    systemctl("restart", PROXY_UNIT),
  ];
  return [{ text: "Run the proxy as a service of your own.", file, excerpt, commands }];
}
