import type { Fault } from "../core/fault.js";
import type { Layer } from "../core/result.js";

/** Such as `prompt-mismatch/template/tool-missing?tool=read`. */
export function writeFingerprint(rule: string, layer: Layer, { code, identity }: Fault): string {
  const values = Object.entries(identity).flatMap(([name, value]) =>
    value === undefined ? [] : `${name}=${value}`,
  );
  return `${rule}/${layer}/${code}${values.length > 0 ? `?${values.join("&")}` : ""}`;
}
