import type { Finding } from "../core/result.js";

/** The engine's known fault that a finding looks like, and the build that no longer has it. */
export function findKnownFault({ remedies = [] }: Finding): { name: string; goneBy?: string } | undefined {
  const { known_as, gone_by } = remedies.find(({ params }) => params?.known_as)?.params ?? {};
  return known_as ? { name: String(known_as), goneBy: gone_by ? String(gone_by) : undefined } : undefined;
}
