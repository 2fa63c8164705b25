// A command for a file, with a variable in place of each secret.
import { listCommandSecrets } from "../../../cases/redaction/command-secrets.js";

export interface FileSyntax {
  /** Keeps the text from being read as anything else. */
  escape(text: string): string;
  refer(variable: string): string;
}

export async function withoutSecrets(
  words: readonly string[],
  { escape: asData, refer }: FileSyntax,
): Promise<{ words: string[]; variables: string[] }> {
  const secrets = await listCommandSecrets(words);
  const written = words.map((text, place) => {
    let [result, done] = ["", 0];
    for (const { at, secret, variable } of secrets.filter(({ word }) => word === place)) {
      result += asData(text.slice(done, at)) + refer(variable);
      done = at + secret.length;
    }
    return result + asData(text.slice(done));
  });
  return { words: written, variables: [...new Set(secrets.map(({ variable }) => variable))] };
}
