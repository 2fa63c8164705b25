// Windows tells a process's program and command line, but neither its folder nor its variables.
import { asArray, asObject, asString, type JsonObject, tryParseJson } from "../json.js";
import type { Listener, LocalProcess } from "./local-process.js";
import { readOutput } from "./output.js";

const writeScript = (port: number): string => `
[Console]::OutputEncoding = New-Object Text.UTF8Encoding $false
$me = [Security.Principal.WindowsIdentity]::GetCurrent().User.Value
function Describe($id) {
  $found = Get-CimInstance Win32_Process -Filter "ProcessId = $id"
  if ($found) { @{ pid = $id; parentId = $found.ParentProcessId; executable = $found.ExecutablePath; line = $found.CommandLine
    isOwn = (Invoke-CimMethod -InputObject $found -MethodName GetOwnerSid).Sid -eq $me } }
}
ConvertTo-Json -Depth 3 -InputObject @(Get-NetTCPConnection -State Listen -LocalPort ${port} | ForEach-Object {
  $holder = Describe $_.OwningProcess
  if ($holder) { @{ address = $_.LocalAddress; holder = $holder; parent = (Describe $holder.parentId) } }
})`;

/** A backslash is an escape only in front of a quote, and there each pair stands for one. */
export function splitWindowsLine(line: string): string[] {
  const words = line.match(/(?:\\\\|\\"|"(?:\\\\|\\"|[^"])*"?|[^\s"])+/g) ?? [];
  const unquote = (_all: string, slashes: string): string =>
    "\\".repeat(Math.floor(slashes.length / 2)) + (slashes.length % 2 === 1 ? '"' : "");
  return words.map((word) => word.replace(/(\\*)"/g, unquote));
}

const toProcess = ({ pid, line, executable, isOwn }: JsonObject): LocalProcess => ({
  pid: Number(pid),
  words: splitWindowsLine(asString(line)),
  isOwn: isOwn === true,
  executable: asString(executable) || undefined,
});

export const readListeners = (output: string): Listener[] =>
  asArray(tryParseJson(output.trim()))
    .map(asObject)
    .map(({ address, holder, parent }) => ({
      address: asString(address),
      process: { ...toProcess(asObject(holder)), parent: parent ? toProcess(asObject(parent)) : undefined },
    }));

/** By its bare name, Windows would look for it in the working folder first. */
export const systemProgram = (path: string): string =>
  `${process.env.SystemRoot ?? "C:\\Windows"}\\System32\\${path}`;

export async function findWithPowerShell(port: number): Promise<Listener[]> {
  const script = Buffer.from(writeScript(port), "utf16le").toString("base64");
  const program = systemProgram("WindowsPowerShell\\v1.0\\powershell.exe");
  return readListeners(
    await readOutput([program, "-NoProfile", "-NonInteractive", "-EncodedCommand", script]),
  );
}
