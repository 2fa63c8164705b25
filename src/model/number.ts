/** A JSON value as a number, or NaN. `Number` itself throws on an object with a member named `toString`. */
export const asNumber = (value: unknown): number => (typeof value === "object" ? Number.NaN : Number(value));
