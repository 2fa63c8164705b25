// Hands commands to processes that have run one before. Commands that overlap get a process each.
import { fork } from "node:child_process";
import { once } from "node:events";

const END_MARK = "\0end of command ";
const ENDING = new RegExp(`${END_MARK}(\\d+)\n$`);

const idleHosts = [];

function startHost(env) {
  const host = fork(new URL("./command-host.js", import.meta.url), {
    env,
    execArgv: [],
    stdio: ["ignore", "pipe", "pipe", "ipc"],
  });
  for (const stream of [host.stdout, host.stderr]) stream.setEncoding("utf8");
  return Object.assign(host, { closed: once(host, "close") });
}

const handlesOf = (host) => [host, host.channel, host.stdout, host.stderr];

/** The output of one command, and its exit code unless the process ended first. */
function readToMark(stream) {
  return new Promise((resolve) => {
    let text = "";
    const done = (output) => {
      stream.off("data", onData).off("close", onClose);
      resolve(output);
    };
    const onClose = () => done({ text });
    const onData = (more) => {
      text += more;
      const [mark, code] = ENDING.exec(text) ?? [];
      if (mark) done({ text: text.slice(0, -mark.length), code: Number(code) });
    };
    stream.on("data", onData).on("close", onClose);
  });
}

async function runOn(host, command) {
  for (const handle of handlesOf(host)) handle.ref();
  host.send({ ...command, endMark: END_MARK });
  const [out, err] = await Promise.all([host.stdout, host.stderr].map(readToMark));
  const output = { stdout: out.text, stderr: err.text };
  if (out.code === undefined) {
    const [code, signal] = await host.closed;
    return { ...output, code, signal };
  }
  for (const handle of handlesOf(host)) handle.unref();
  idleHosts.push(host);
  return { ...output, code: out.code, signal: null };
}

/** `command` has the `args`, the `cwd` and the whole `env`. `interrupt` ends it if it is still running. */
export function startWarm(command) {
  const host = idleHosts.pop() ?? startHost(command.env);
  let isRunning = true;
  const ended = runOn(host, command).finally(() => {
    isRunning = false;
  });
  return { ended, interrupt: () => isRunning && host.kill("SIGINT") && ended };
}
