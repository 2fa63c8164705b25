import { ConformError } from "../../../util/errors.js";
import { asObject } from "../../../util/json.js";
import { asSize } from "../../model-list.js";
import { readTextConfig } from "../../python-server.js";
import type { ContextLimit } from "../../set-up.js";

const UNITS = "kmgt";
const FITTED = "the server takes as much as fits in memory";

/** A small letter counts in thousands, and a capital in steps of 1,024. */
function readLength(value: string): number {
  const [, digits, unit = ""] = /^(\d+(?:\.\d+(?=[kmgt]))?)([kmgtKMGT])?$/.exec(value) ?? [];
  if (digits === undefined)
    throw new ConformError(
      `vLLM does not take "${value}" for --max-model-len. Give a number, such as 32768 or 32K, or auto`,
    );
  const power = unit === "" ? 0 : UNITS.indexOf(unit.toLowerCase()) + 1;
  return Math.floor(Number(digits) * (unit === unit.toLowerCase() ? 1000 : 1024) ** power);
}

export function readLimit(given: string | undefined, trained: number | undefined): ContextLimit {
  if (given === undefined) return { size: trained };
  const value = given.trim();
  if (value === "-1" || value.toLowerCase() === "auto") return { size: trained, doubt: { reason: FITTED } };
  return { size: readLength(value) };
}

/** From a model's folder. Undefined where its positions are stretched, which changes the limit. */
export function readTrainedContext(folder: string): number | undefined {
  const config = readTextConfig(folder);
  const rope = asObject(config.rope_parameters ?? config.rope_scaling);
  const isStretched = rope.factor !== undefined && rope.rope_type !== "llama3";
  return isStretched ? undefined : asSize(config.max_position_embeddings);
}
