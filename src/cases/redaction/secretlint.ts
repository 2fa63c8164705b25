// Secretlint's rules for the tokens of known services. They are loaded on first use, since most commands need none.

/** They report a whole URL or key file, of which only the password or the key's lines may be replaced. */
const REPORTS_TOO_MUCH = /-(?:basicauth|database-connection-string|privatekey|gcp)$/;
/** A `secretlint-disable` comment in a quoted file must not keep its secrets in. */
const OBEYS_COMMENTS = /-filter-comments$/;

export interface ServiceToken {
  /** Such as `slack`. */
  service: string;
  token: string;
}

/** Each of their tokens has a long unbroken part, or one of these starts. */
export const SERVICE_HINT = /[A-Za-z\d]{16}|SG\.|xapp-/;

export async function findServiceTokens(text: string): Promise<ServiceToken[]> {
  if (text === "") return [];
  const [{ lintSource }, preset, { secretLintProfiler }] = await Promise.all([
    import("@secretlint/core"),
    import("@secretlint/secretlint-rule-preset-recommend"),
    import("@secretlint/profiler"),
  ]);
  // Its profiler keeps every mark for ever, and searches them all for each new one.
  secretLintProfiler.mark = () => {};
  const rules = preset.rules
    .filter(({ meta }) => !OBEYS_COMMENTS.test(meta.id) && !REPORTS_TOO_MUCH.test(meta.id))
    .map((rule) => ({ id: rule.meta.id, rule }));
  // The rules would take the letter of an escaped line break for the start of the token.
  const content = text.replace(/\\[nrt]/g, "\n");
  const { messages } = await lintSource({
    source: { content, filePath: "traffic.txt", contentType: "text" },
    options: { config: { rules }, noPhysicFilePath: true },
  });
  return messages.flatMap(({ ruleId, data = {} }) =>
    Object.entries(data)
      // Upper-case fields hold what was matched, and the others describe it.
      .filter(([field]) => field === field.toUpperCase())
      .map(([, token]) => ({ service: ruleId.replace(/.*-rule-/, ""), token: String(token) })),
  );
}
