// The config file. It is read here, since the recorder needs it too.

import { existsSync } from "node:fs";
import { z } from "zod";
import { RULES } from "../assert/rules/index.js";
import { parseData } from "../cases/data-file.js";
import { ADAPTERS, type AdapterName } from "../core/adapters.js";
import { CONFIG_FILES } from "../core/options.js";
import { LEVELS } from "../core/result.js";
import { ConformError } from "../util/errors.js";
import { readTextFile } from "../util/text-file.js";

const isAdapter = (name: string): name is AdapterName => ADAPTERS.some((known) => known === name);
const describeUnknown = (name: unknown): string => `unknown adapter "${name}". Known: ${ADAPTERS.join(", ")}`;
const splitNames = (text: string): string[] =>
  text
    .toLowerCase()
    .split(/[,\s]+/)
    .filter(Boolean);

export const ruleLevel = z.preprocess(
  (value) => String(value).toLowerCase(),
  z.enum([...LEVELS, "on"], "expected off, warning, error or on"),
);

const adapterName = z.preprocess(
  (value) => String(value).toLowerCase(),
  z.enum(ADAPTERS, { error: ({ input }) => describeUnknown(input) }),
);

const config = z
  .strictObject({
    version: z.literal(1).optional(),
    rules: z.strictObject(Object.fromEntries(RULES.map(({ id }) => [id, ruleLevel.optional()]))).nullish(),
    adapt: z
      .preprocess(
        (value) => (typeof value === "string" ? splitNames(value) : value),
        z.array(adapterName).nullish(),
      )
      .optional(),
    relax: z
      .preprocess((value) => (typeof value === "string" ? [value] : value), z.array(z.string()).nullish())
      .optional(),
    repair: z.boolean().nullish(),
    format: z.string().trim().nullish(),
  })
  .nullable();

export type Config = NonNullable<z.infer<typeof config>>;

/** Without a name, it reads the file in the working folder, if there is one. */
export function loadConfig(named: string | undefined): Config {
  const file = named ?? CONFIG_FILES.find((name) => existsSync(name));
  return (file === undefined ? undefined : parseData(readTextFile(file), file, config)) ?? {};
}

export interface ProxySettings {
  adapters: AdapterName[];
  relax?: string[];
  repair: boolean;
  /** The id of the model's format, for repair behind a server that does not show it. */
  format?: string;
}

/** The adapters of both the options and the config file apply. For repair, an option wins over the file. */
export function chooseProxySettings(options: {
  adapt?: readonly string[];
  repair?: boolean;
  config?: string;
}): ProxySettings {
  const { adapt, relax, repair, format } = loadConfig(options.config);
  const names = [...(options.adapt ?? []).flatMap((option) => splitNames(String(option))), ...(adapt ?? [])];
  const unknown = names.find((name) => !isAdapter(name));
  if (unknown !== undefined) throw new ConformError(`--adapt: ${describeUnknown(unknown)}`);
  return {
    adapters: ADAPTERS.filter((name) => names.includes(name)),
    relax: relax ?? undefined,
    repair: options.repair ?? repair ?? false,
    format: format || undefined,
  };
}
