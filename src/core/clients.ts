// The agents that conform knows, and what each of them needs of a reply.

export const CLIENTS = ["claude-code", "codex", "opencode", "pi"] as const;
export type Client = (typeof CLIENTS)[number];

/** pi is missing, since it sends only the user-agent of the SDK that it is built on. */
const USER_AGENTS: [Client, RegExp][] = [
  ["claude-code", /^claude-(?:cli|code)\//i],
  ["codex", /^codex[\w-]*\//i],
  ["opencode", /^opencode\//i],
];

/** The codes of faults that trouble only an SDK's helpers. These agents read the events themselves. */
const HARMLESS: Partial<Record<Client, string[]>> = {
  "claude-code": ["blocks-overlap"],
  codex: ["helper-fields-missing"],
};

export const recogniseClient = (userAgent = ""): Client | undefined =>
  USER_AGENTS.find(([, pattern]) => pattern.test(userAgent))?.[0];

export const isHarmlessTo = (client: Client | undefined, code: string): boolean =>
  client !== undefined && (HARMLESS[client]?.includes(code) ?? false);
