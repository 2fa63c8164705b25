// macOS and the BSDs tell through lsof and ps, and only of our own processes.
import { type Listener, type LocalProcess, toVariables } from "./local-process.js";
import { readOutput } from "./output.js";

/** Each line of lsof's output is a letter that names a field, and the field's value. */
async function listFields(args: string[]): Promise<[field: string, value: string][]> {
  const lines = (await readOutput(["lsof", "-nPw", ...args])).split("\n");
  return lines.map((line) => [line.slice(0, 1), line.slice(1)]);
}

const askPs = async (pid: number, column: string, style = "ww"): Promise<string> =>
  (await readOutput(["ps", style, "-o", `${column}=`, "-p", String(pid)])).trim();

/** ps joins the words with spaces. A server's flag has one value, so all up to the next flag is taken for that. */
export function splitJoinedWords(line: string, program: string): string[] {
  const start = line.startsWith(`${program} `) || line === program ? [program] : [];
  const [front = "", ...flags] = line.slice(start[0]?.length ?? 0).split(/ (?=--?[a-z])/i);
  return [...start, ...front.split(" "), ...flags.flatMap((flag) => flag.split(/ (.*)/s))].filter(Boolean);
}

async function findOpenFile(pid: number, descriptor: string): Promise<string | undefined> {
  const fields = await listFields(["-a", "-p", String(pid), "-d", descriptor, "-Fn"]);
  return fields.find(([field]) => field === "n")?.[1];
}

async function readProcess(pid: number, withParent = true): Promise<LocalProcess> {
  const [line, withVariables, program, uid, parentId, executable, folder] = await Promise.all([
    askPs(pid, "args"),
    askPs(pid, "args", "eww"),
    askPs(pid, "comm"),
    askPs(pid, "uid"),
    askPs(pid, "ppid"),
    findOpenFile(pid, "txt"),
    findOpenFile(pid, "cwd"),
  ]);
  const entries = withVariables.slice(line.length).trim();
  return {
    pid,
    words: splitJoinedWords(line, program),
    isOwn: uid === String(process.getuid?.()),
    executable,
    folder,
    variables: entries === "" ? undefined : toVariables(entries.split(/ (?=\w+=)/)),
    parent: withParent && Number(parentId) > 1 ? await readProcess(Number(parentId), false) : undefined,
  };
}

export async function findWithLsof(port: number): Promise<Listener[]> {
  const listeners: Listener[] = [];
  let holder: LocalProcess | undefined;
  for (const [field, value] of await listFields([`-iTCP:${port}`, "-sTCP:LISTEN", "-Fpn"])) {
    if (field === "p") holder = await readProcess(Number(value));
    if (field === "n" && holder)
      listeners.push({ address: value.replace(/^\[|\]?:\d+$/g, ""), process: holder });
  }
  return listeners;
}
