import type { TargetOptions } from "./option-table.js";

export type { TargetOptions };

export const templatesFolder = ({ templates }: TargetOptions): string | undefined =>
  templates ?? (process.env.CONFORM_TEMPLATES || undefined);
