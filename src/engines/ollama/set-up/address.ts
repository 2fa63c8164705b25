// Where `OLLAMA_HOST` makes Ollama listen.
import { isIPv6 } from "node:net";
import type { Access } from "../../set-up.js";

const PORTS: Record<string, string> = { "": "11434", http: "80", https: "443" };
const PARTS = /^(?:(https?):\/\/)?([^/]*)/;

export function readListeningAddress(value: string): Pick<Access, "host" | "port"> {
  const [, scheme = "", place = ""] = PARTS.exec(value.trim().replace(/^["']+|["']+$/g, "")) ?? [];
  const [, named = place, port] = (isIPv6(place) ? undefined : /^(.*):(\d+)$/.exec(place)) ?? [];
  // A port without a host is open on every interface.
  const host = named.replace(/^\[|\]$/g, "") || (port && "0.0.0.0");
  return { host, port: port ?? PORTS[scheme] };
}
