// The word that conform sends a server, to see whether a log is that server's.

export const PROBE_PREFIX = "conform-probe-";
const PROBE_WORD = new RegExp(`${PROBE_PREFIX}[\\da-f-]{36}`);

/** Whether a line or a request is one of our probes, which is of no interest to the user. */
export const isProbe = (text: string): boolean => PROBE_WORD.test(text);
