// What a marker looks like in a template that we know nothing of: a tag, or capitals in brackets.

export const MARKER = String.raw`<[^\s<>]{1,60}>|\[/?[A-Z][A-Z_ ]{2,40}\]`;

export const listMarkers = (text: string): string[] => text.match(new RegExp(MARKER, "g")) ?? [];

/** Markers, and the runs of other characters between them and whitespace. */
export const listWords = (text: string): string[] =>
  text.split(new RegExp(String.raw`(${MARKER})|\s+`)).filter(Boolean);

/** The tag that closes this one, if the template has it. */
export function findClosingTag(open: string, template: string): string | undefined {
  const close = open.replace(/^[<[]/, "$&/");
  return close !== open && template.includes(close) ? close : undefined;
}
