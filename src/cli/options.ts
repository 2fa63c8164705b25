// Option shapes that several commands share.
import { ConformError } from "../model/errors.js";

/** When a flag with one value is given twice, the last counts. */
const last = (value: string | string[]): string => [value].flat().at(-1) ?? "";

export const text = (describe: string) =>
  ({ type: "string", requiresArg: true, describe, coerce: last }) as const;

export const repeatable = (describe: string) =>
  ({ type: "string", array: true, requiresArg: true, describe }) as const;

export function wholeNumber(
  flag: string,
  value: string,
  least: number,
  most = Number.MAX_SAFE_INTEGER,
): number {
  if (/^\d+$/.test(value) && Number(value) >= least && Number(value) <= most) return Number(value);
  const range = most === Number.MAX_SAFE_INTEGER ? `from ${least} up` : `from ${least} to ${most}`;
  throw new ConformError(`--${flag} takes a whole number ${range}, not "${value}"`);
}

export const count = (flag: string, describe: string, least: number, most?: number) =>
  ({
    ...text(describe),
    coerce: (value: string | string[]) => wholeNumber(flag, last(value), least, most),
  }) as const;

/** Splits `LABEL=VALUE`. Without a label, the value stands alone. */
export function labelled(option: string): { label?: string; value: string } {
  const [, label, value = option] = /^([^=/\\\s]+)=(.+)$/s.exec(option) ?? [];
  return { label, value };
}

/** OPENAI_API_KEY is left alone: it is a key to another service, and the server may be anyone's. */
export const serverKey = (): string | undefined => process.env.CONFORM_API_KEY || process.env.LLAMA_API_KEY;

/** The words that would give these values again. */
export const flags = (values: Record<string, string | number | string[] | undefined>): string[] =>
  Object.entries(values).flatMap(([name, value]) =>
    [value ?? []].flat().flatMap((each) => [`--${name}`, `${each}`]),
  );
