// Linux tells all through /proc, though less of another user's process than of our own.
import { readdirSync, readFileSync, readlinkSync, statSync } from "node:fs";
import { SocketAddress } from "node:net";
import { endianness } from "node:os";
import { unlessItThrows } from "../errors.js";
import { type Listener, type LocalProcess, programName, toVariables } from "./local-process.js";

const LISTENING = "0A";

// A process may end at any moment, and much of another user's is closed to us.
const readText = (path: string): string | undefined =>
  unlessItThrows(() => readFileSync(`/proc/${path}`, "utf8"));
const readLink = (path: string): string | undefined => unlessItThrows(() => readlinkSync(`/proc/${path}`));
const readList = (path: string): string[] | undefined => readText(path)?.replace(/\0+$/, "").split("\0");
const readOwner = (pid: number): number | undefined => unlessItThrows(() => statSync(`/proc/${pid}`).uid);

/** The kernel prints an address as 32-bit numbers of the machine's byte order. */
function readAddress(hex: string): string {
  const bytes = Buffer.from(hex, "hex");
  if (endianness() === "LE") bytes.swap32();
  if (bytes.length === 4) return bytes.join(".");
  const address = bytes.toString("hex").replace(/.{4}(?!$)/g, "$&:");
  return new SocketAddress({ address, family: "ipv6" }).address.replace(/^::ffff:/, "");
}

function listSockets(port: number): { address: string; uid: number; link: string }[] {
  const lines = ["net/tcp", "net/tcp6"].flatMap((table) => readText(table)?.split("\n") ?? []);
  return lines.flatMap((line) => {
    const [, local = "", , state, , , , uid, , inode] = line.trim().split(/\s+/);
    const [address = "", hexPort = ""] = local.split(":");
    if (state !== LISTENING || Number.parseInt(hexPort, 16) !== port) return [];
    return { address: readAddress(address), uid: Number(uid), link: `socket:[${inode}]` };
  });
}

/** Where a process runs, by its control groups. Whatever we share with it is only the terminal or the container of both. */
export function readGroups(
  groups: string,
  ownGroups: string,
  parent?: LocalProcess,
): Pick<LocalProcess, "service" | "container"> {
  if (groups === ownGroups) return {};
  const id = /(?:docker|libpod|containerd|crio)[-/](\p{AHex}{12})\p{AHex}{52}/u.exec(groups)?.[1];
  if (id !== undefined) return { container: { id } };
  const unit = /\/([^/\n]+\.service)$/m.exec(groups)?.[1];
  // What is typed into a terminal may be in the terminal's own service.
  const isStartedBySystemd = parent !== undefined && (parent.pid === 1 || programName(parent) === "systemd");
  if (unit === undefined || unit.startsWith("user@") || !isStartedBySystemd) return {};
  return { service: { unit, isUserUnit: groups.includes("/user@") } };
}

const identify = (path: string): string | undefined =>
  unlessItThrows(() => statSync(path, { bigint: true }).ino.toString());

function readProcess(pid: number, withParent = true): LocalProcess {
  const parentId = Number(/^PPid:\s*(\d+)/m.exec(readText(`${pid}/status`) ?? "")?.[1]);
  const parent = withParent && parentId > 0 ? readProcess(parentId, false) : undefined;
  const executable = readLink(`${pid}/exe`);
  // After an upgrade, or in a container, the path leads to another file than the one that runs.
  const isSameFile = executable !== undefined && identify(executable) === identify(`/proc/${pid}/exe`);
  const entries = readList(`${pid}/environ`);
  return {
    pid,
    words: readList(`${pid}/cmdline`) ?? [],
    isOwn: readOwner(pid) === process.getuid?.(),
    executable: isSameFile ? executable : undefined,
    folder: readLink(`${pid}/cwd`),
    variables: entries && toVariables(entries),
    parent,
    ...readGroups(readText(`${pid}/cgroup`) ?? "", readText("self/cgroup") ?? "", parent),
  };
}

/** Of another user, only the owner of the socket is told. Each of that user's processes may then be the one. */
function mayHold(pid: number, { uid, link }: { uid: number; link: string }): boolean {
  if (readOwner(pid) !== uid) return false;
  const descriptors = unlessItThrows(() => readdirSync(`/proc/${pid}/fd`));
  // A process in another network namespace, as in most containers, has a table of its own.
  const sharesNetwork = (): boolean => identify(`/proc/${pid}/net/tcp`) === identify("/proc/self/net/tcp");
  if (!descriptors) return uid !== process.getuid?.() && sharesNetwork();
  return descriptors.some((descriptor) => readLink(`${pid}/fd/${descriptor}`) === link);
}

export async function findWithProc(port: number): Promise<Listener[]> {
  const pids = (unlessItThrows(() => readdirSync("/proc")) ?? []).map(Number).filter((pid) => pid > 0);
  return listSockets(port).flatMap((socket) =>
    pids
      .filter((pid) => mayHold(pid, socket))
      .map((pid) => ({ address: socket.address, process: readProcess(pid) })),
  );
}
