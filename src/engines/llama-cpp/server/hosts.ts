// Newer builds take several addresses in `--host`, with commas between them. Any of them may be a Unix socket.

const ON_LOOPBACK: Record<string, string> = { "0.0.0.0": "127.0.0.1", "::": "::1" };

export const listHosts = (value: string): string[] =>
  value
    .split(",")
    .map((host) => host.trim())
    .filter(Boolean);

export const isSocket = (host: string): boolean => host.endsWith(".sock");

/** The host in a URL that reaches the server from this machine. Undefined if it listens only on Unix sockets. */
export function findReachableHost(value: string): string | undefined {
  const listening = listHosts(value).find((host) => !isSocket(host));
  const host = listening && (ON_LOOPBACK[listening] ?? listening);
  return host?.includes(":") ? `[${host}]` : host;
}
