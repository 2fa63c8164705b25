// Runs one command after another in one process, which spares each the loading of Node and of the package.
import { main } from "../../dist/cli/main.js";

/** Node's exit code for a program that ran out of work while it was still waiting. */
const UNSETTLED = 13;
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"];
const COMMAND_EVENTS = [...SIGNALS, "message"];
const ignore = () => {};

/** Does what the end of a process would do, and marks the end of the output. */
function finish(code, endMark) {
  process.emit("exit", code);
  for (const event of COMMAND_EVENTS) process.removeAllListeners(event);
  // A signal that was meant for this command may still be on its way.
  for (const signal of SIGNALS) process.on(signal, ignore);
  awaitCommand();
  for (const stream of [process.stdout, process.stderr]) stream.write(`${endMark}${code}\n`);
}

async function runCommand({ args, cwd, env, endMark }) {
  for (const signal of SIGNALS) process.off(signal, ignore);
  process.chdir(cwd);
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, env);
  let code = UNSETTLED;
  // A command has ended only when it would let its process end, so a socket that it leaves open still shows.
  process.channel.unref();
  process.once("beforeExit", () => finish(code, endMark));
  code = await main(args);
}

function awaitCommand() {
  process.once("message", runCommand);
  process.channel.ref();
}

process.once("disconnect", () => process.exit());
// Each command listens to these for errors.
for (const stream of [process.stdout, process.stderr]) stream.setMaxListeners(0);
awaitCommand();
