import { networkInterfaces } from "node:os";

const LOOPBACK_HOST = /^(?:localhost|127(?:\.\d+){3}|::1|0\.0\.0\.0|::)$/;

export const bareHost = ({ hostname }: URL): string => hostname.replace(/^\[|\]$/g, "");

export const portOf = ({ port, protocol }: URL): number => Number(port) || (protocol === "https:" ? 443 : 80);

/** No name but `localhost` is looked up, so any other counts as another host. */
export function isThisMachine(url: URL): boolean {
  const host = bareHost(url);
  const isOwnAddress = (): boolean =>
    Object.values(networkInterfaces()).some((each) => each?.some(({ address }) => address === host));
  return LOOPBACK_HOST.test(host) || isOwnAddress();
}
