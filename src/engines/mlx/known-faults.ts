// The faults of mlx-lm that have a case in cases/faults. Where several fit, the first counts.
import type { KnownFault } from "../../core/known-fault.js";

export const KNOWN_FAULTS: readonly KnownFault[] = [];
