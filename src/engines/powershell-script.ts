// An export's run.ps1, which does on Windows what its run.sh does elsewhere. It needs only the curl that Windows has.
import { powershellString } from "../util/shells/powershell.js";
import { userShell } from "../util/shells/user-shell.js";
import { windowsQuoted } from "../util/shells/windows-argument.js";
import { ADDRESS_ARGS, listVariables, type Post, type ScriptPlan } from "./repro-script.js";

const literal = (text: string): string => powershellString([text]);

const writePosts = (posts: readonly Post[]): string =>
  posts.map((post) => `  Send-File ${post.map(literal).join(" ")}\n`).join("");

/** Windows PowerShell reads a script as UTF-8 only after a byte-order mark. */
function writeScript(plan: ScriptPlan): string {
  const variables = listVariables(plan).map(([name, value]) => `$env:${name} = "${value}"`);
  return `\uFEFF# Shows what ${plan.program} makes of output.txt.
# Usage: powershell -ExecutionPolicy Bypass -File run.ps1 [path\\to\\${plan.program}.exe]
param([string] $Server = ${literal(plan.program)})
$program = Get-Command $Server -CommandType Application -ErrorAction SilentlyContinue | Select-Object -First 1
$curl = Get-Command curl -CommandType Application -ErrorAction SilentlyContinue | Select-Object -First 1
function Stop-Script($reason) { [Console]::Error.WriteLine($reason); exit 2 }
if (-not $program) { Stop-Script "There is no program $Server." }
if (-not $curl) { Stop-Script 'This script needs curl.' }
$port = if ($env:PORT) { $env:PORT } else { 20000 + $PID % 10000 }
$url = "http://127.0.0.1:$port"
Set-Location -LiteralPath $PSScriptRoot

function Test-Server {
  & $curl --silent --fail --noproxy 127.0.0.1 --max-time 2 "$url${plan.readyPath}" | Out-Null
  $LASTEXITCODE -eq 0
}
function Send-File($file, $path) {
  "== $file on $path"
  & $curl --silent --show-error --no-buffer --noproxy 127.0.0.1 -H 'Content-Type: application/json' --write-out '\\nHTTP %{http_code}\\n' --data-binary "@$file" "$url$path"
}
if (Test-Server) { Stop-Script "Port $port is in use. Set PORT to another." }

# Settings for a real model, such as a key, must not reach this server.
${plan.settingsPrefix ? `Get-ChildItem env:${plan.settingsPrefix}* | Remove-Item` : ""}
$scratch = (New-Item -ItemType Directory (Join-Path ([IO.Path]::GetTempPath()) ([IO.Path]::GetRandomFileName()))).FullName
${variables.join("\n")}
$arguments = ${literal(plan.args.map(windowsQuoted).join(" "))}${plan.addressVariable ? "" : ` + " ${ADDRESS_ARGS}"`}
try {
  # Start-Process would take brackets in this folder's name for a wildcard.
  $process = [Diagnostics.Process]::Start([Diagnostics.ProcessStartInfo] @{
    FileName = $program.Source; Arguments = $arguments; WorkingDirectory = $PSScriptRoot
    UseShellExecute = $false; RedirectStandardOutput = $true; RedirectStandardError = $true
  })
  $null = $process.StandardOutput.ReadToEndAsync()
  $log = $process.StandardError.ReadToEndAsync()
  while (-not (Test-Server)) {
    if ($process.HasExited) { Stop-Script 'The server has ended. See server.log.' }
    Start-Sleep 1
  }
${writePosts(plan.preparations ?? [])}  '== Expected'
  [IO.File]::ReadAllText([IO.Path]::Combine($PSScriptRoot, 'expected.json'))
  '== Actual'
${writePosts(plan.posts)}} catch {
  Stop-Script $_
} finally {
  # The server may have started others. Only PowerShell 7 can end those by itself.
  if ($process -and -not $process.HasExited) {
    if ($PSVersionTable.PSVersion.Major -ge 7) { $process.Kill($true) } else { taskkill /pid $process.Id /t /f | Out-Null }
  }
  if ($log -and $log.Wait(5000)) { [IO.File]::WriteAllText([IO.Path]::Combine($PSScriptRoot, 'server.log'), $log.Result) }
  Remove-Item -LiteralPath $scratch -Recurse -Force -ErrorAction SilentlyContinue
}
exit 0
`;
}

/** For a user who has no POSIX shell. */
export const listPowerShellScript = (plan: ScriptPlan): [name: string, text: string][] =>
  userShell() === "posix" ? [] : [["run.ps1", writeScript(plan)]];
