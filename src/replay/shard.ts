import type { Shard } from "../core/result.js";
import { digestOf } from "../util/digest.js";
import { ConformError } from "../util/errors.js";

export const WHOLE_RUN: Shard = { index: 1, count: 1 };

export function parseShard(text: string): Shard {
  const [index = 0, count = 0] = /^(\d{1,4})\/(\d{1,4})$/.exec(text.trim())?.slice(1).map(Number) ?? [];
  if (index < 1 || index > count)
    throw new ConformError(`--shard takes I/N with I from 1 to N, such as 2/4, not "${text}"`);
  return { index, count };
}

export const inShard = ({ index, count }: Shard, place: number): boolean => place % count === index - 1;

export function fingerprinted(shard: Shard, names: readonly string[]): Shard {
  return { ...shard, of: digestOf(JSON.stringify(names)).slice(0, 12) };
}
