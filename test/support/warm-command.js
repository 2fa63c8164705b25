// Hands commands to processes that have run one before. Commands that overlap get a process each.
import { fork } from "node:child_process";
import { once } from "node:events";

/** No command prints this character. The exit code and a line break follow it, perhaps in a later chunk. */
const END_MARK = "\uFDD0";
const MARK_SO_FAR = new RegExp(`${END_MARK}(?:\\d+\n?)?$`);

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

/** The exit code of one command, unless the process ended first. */
function readToMark(stream, show) {
  return new Promise((resolve) => {
    let text = "";
    const done = (code) => {
      stream.off("data", onData).off("close", onClose);
      resolve(code);
    };
    const onClose = () => done(undefined);
    const onData = (more) => {
      text += more;
      const [held = ""] = MARK_SO_FAR.exec(text) ?? [];
      show(text.slice(0, text.length - held.length));
      text = held;
      if (held.endsWith("\n")) done(Number(held.slice(END_MARK.length)));
    };
    stream.on("data", onData).on("close", onClose);
  });
}

async function runOn(host, { args, cwd, env }, show) {
  for (const handle of handlesOf(host)) handle.ref();
  host.send({ args, cwd, env, endMark: END_MARK });
  const [code] = await Promise.all(
    ["stdout", "stderr"].map((stream) => readToMark(host[stream], (text) => show(stream, text))),
  );
  if (code === undefined) return host.closed;
  for (const handle of handlesOf(host)) handle.unref();
  idleHosts.push(host);
  return [code, null];
}

/** `command` has the `args`, the `cwd` and the whole `env`. Once it has ended, `kill` spares the process. */
export function startWarm(command, show) {
  const host = idleHosts.pop() ?? startHost(command.env);
  let isRunning = true;
  const exited = runOn(host, command, show).finally(() => {
    isRunning = false;
  });
  return { exited, kill: (signal) => isRunning && host.kill(signal) };
}
