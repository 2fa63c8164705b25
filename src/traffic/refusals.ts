// What to do instead, for an input that conform cannot judge.
import { basename } from "node:path";
import { CLIENTS } from "../core/clients.js";
import { commandWord } from "../util/shells/user-shell.js";

interface OtherInput {
  fits(name: string, start: string): boolean;
  /** The rest of a sentence that begins with the file. `word` is its path, for a shell. */
  explain(word: string): string;
}

const OTHER_INPUTS: OtherInput[] = [
  {
    fits: (name, start) => start.startsWith("GGUF") || /\.gguf$/i.test(name),
    explain: (word) =>
      `is a model. To check your agents on it, run: conform doctor ${commandWord("--")} llama-server -m ${word}`,
  },
  {
    fits: (name, start) => start.startsWith("SQLite format 3") || /^opencode.*\.db(?:-wal|-shm)?$/.test(name),
    explain: () =>
      "is a database. If it is opencode's, find the session with opencode session list, and run: opencode export SESSION > session.json, and then conform session.json",
  },
  {
    fits: (name, start) =>
      /^modelfile\b|\.modelfile$/i.test(name) ||
      (/^FROM \S/im.test(start) &&
        /^(?:PARAMETER|TEMPLATE|RENDERER|PARSER) /m.test(start) &&
        /^\s*(?:#|FROM )/i.test(start)),
    explain: (word) =>
      `is a Modelfile. Create its model, and check that: ollama create NAME -f ${word}, and then conform doctor --model NAME`,
  },
  {
    fits: (name, start) =>
      /\.(?:jinja2?|j2)$|^(?:chat_template|tokenizer_config)\.json$/i.test(name) ||
      (/^\s*\{[%#{]/.test(start) && /\{%.*\bmessages\b/.test(start)),
    explain: (word) =>
      `is a chat template. To check your agents on it, run: conform doctor --template ${word} --llama-server llama-server`,
  },
  {
    fits: (name, start) => /\.ya?ml$/i.test(name) && /^services:/m.test(start) && !/^request:/m.test(start),
    explain: (word) =>
      `is a Compose file. Start its server, and check that: docker compose -f ${word} up -d, and then conform doctor`,
  },
  {
    fits: (_, start) => /^\s*\{\s*"version":\s*\d+,\s*"(?:targets|checks)":/.test(start),
    explain: (word) => `holds the results of an earlier run. To see them, run: conform view ${word}`,
  },
  {
    fits: (_, start) => /^\s*\{\s*"version":\s*\d+,\s*"failures":/.test(start),
    explain: (word) => `is a baseline. Give it beside your cases: conform CASES --baseline ${word}`,
  },
];

export function explainOtherInput(path: string, start: string): string | undefined {
  const other = OTHER_INPUTS.find(({ fits }) => fits(basename(path), start));
  return other && `${path} ${other.explain(commandWord(path))}`;
}

export const explainUnreadable = (path: string): string =>
  `${path} is no text in UTF-8, and no archive of traffic. conform reads cases, its own recordings, HAR files, mitmproxy's flow files, the logs of agents and of llama-server, and pasted text. To check a running server, run: conform doctor`;

export const HOW_TO_CHECK_ANY_AGENT =
  "Any other agent can be checked by its first request: conform doctor --listen";

const PROGRAM_NAMES: Record<string, string> = { claude: "claude-code", qwen: "qwen-code" };

/** For a word that names no file. Empty if it looks like a path. */
export function suggestForWord(word: string): string {
  if (/^https?:\/\//i.test(word))
    return `. To check the server at that address, run: conform doctor ${commandWord(word)}`;
  if (!/^[\w-]+$/.test(word)) return "";
  const name = word.toLowerCase();
  const client = CLIENTS.find((known) => known === name || known === PROGRAM_NAMES[name]);
  if (client) return `. To check that agent, run: conform doctor --client ${client}`;
  return `. If that is an agent: --client takes ${CLIENTS.join(", ")}. ${HOW_TO_CHECK_ANY_AGENT}`;
}
