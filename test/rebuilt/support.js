import { join } from "node:path";
import { scratch } from "../support/cli.js";

export const saved = (name, text) => join(scratch({ [name]: text }), name);

/** The errors that nothing else explains, each as `rule/layer`. */
export const listFaults = ({ results }) =>
  results
    .flatMap(({ findings }) => findings)
    .filter(({ severity, caused_by }) => severity === "error" && !caused_by)
    .map(({ rule, layer }) => `${rule}/${layer}`);
