// The settings and the template of the server that is in use.
import type { Client } from "../../../core/clients.js";
import { ignore, serverKey } from "../../../core/options.js";
import type { Program } from "../../../engines/program.js";
import type { Settings } from "../../../engines/set-up.js";
import { loadFormats } from "../../../formats/plugin-module.js";
import type { Registry } from "../../../formats/registry.js";
import { loadConfig } from "../../../recorder/config.js";
import { DownloadNeeded } from "../../../templates/library.js";
import { withPublishedFormat } from "../../../templates/published-format.js";
import { templateFrom } from "../../../templates/sources.js";
import type { DoctorOptions } from "../options.js";
import { AS_IT_IS, isLive, type SetUp } from "../set-up.js";

export interface UserSetUp {
  /** The first is the one in use. */
  servers: [Program, ...Program[]];
  /** As it is, with no change. */
  setUp: SetUp;
  /** Where its template comes from, if the user has named that. */
  templateSource?: string;
  /** A hub may be asked about the model, since the user has named one or has allowed it. */
  mayFetch: boolean;
  formats: Registry;
  notes: string[];
  /** The user's options, with the model that was found. */
  options: DoctorOptions;
  /** The agents on this machine, where the doctor has looked for them. */
  installed?: readonly Client[];
}

const describeUnchecked = (flags: string[] = []): string[] =>
  flags.length > 0
    ? [`These flags were not checked, since they need the real model: ${flags.join(" ")}.`]
    : [];

export async function readSetUpOf(
  servers: UserSetUp["servers"],
  { front, args }: Pick<Settings, "front" | "args">,
  options: DoctorOptions,
): Promise<UserSetUp> {
  const { paths = [], client = [], warn = ignore, confirm } = options;
  const [server] = servers;
  const known = await loadFormats(options.formats);
  const read = (mayFetch: boolean) =>
    server.readSettings({
      front,
      args,
      formats: known,
      templateFrom: (source) => templateFrom(source, serverKey()),
      checksAgents: paths.length === 0 || client.length > 0,
      mayFetch,
    });
  const {
    templateSource,
    isFromHub = false,
    uncheckedFlags,
    notes = [],
    ...settings
  } = await read(options.fetchTemplate ?? false).catch(async (error) => {
    const mayAsk = error instanceof DownloadNeeded && options.fetchTemplate === undefined;
    if (mayAsk && (await confirm?.("Download the usual template of this model's format from Hugging Face?")))
      return read(true);
    throw error;
  });
  // Its file may have been changed since the server read it.
  const template = (isLive({ server }) ? undefined : server.running?.model.template) ?? settings.template;
  return {
    servers,
    setUp: {
      ...settings,
      template,
      ...AS_IT_IS,
      server,
      format: loadConfig(options.config).format || undefined,
    },
    templateSource,
    mayFetch: options.fetchTemplate ?? isFromHub,
    formats:
      template && templateSource ? await withPublishedFormat(known, template, templateSource, warn) : known,
    notes: [...describeUnchecked(uncheckedFlags), ...notes],
    options,
  };
}
