// The agents that conform knows, and what each of them needs of a reply.

export const CLIENTS = ["claude-code", "codex", "opencode", "pi", "qwen-code", "hermes", "cline"] as const;
/** These are checked on a server that the user names. Hermes Agent, for one, would fail most for its demand on the context. */
export const USUAL_CLIENTS = CLIENTS.slice(0, 4);
export type Client = (typeof CLIENTS)[number];

/** Hermes Agent and Cline are missing, since they send only the user-agent of the SDK that they are built on. */
const USER_AGENTS: [Client, RegExp][] = [
  ["claude-code", /^claude-(?:cli|code)\//i],
  ["codex", /^codex[\w-]*\//i],
  ["opencode", /^opencode\//i],
  ["pi", /^pi\//i],
  ["qwen-code", /^QwenCode\//i],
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

/** Most local models cannot see, and their agents work all the same. So a fault in this case fails no agent. */
export const isImageTurn = (caseId: string | undefined, client: Client | undefined): boolean =>
  caseId === `${client}/image-in-result`;
