// Where a prompt or an output stands with regard to a think block.
import type { Format } from "./format.js";

export function promptOpensThinking({ thinking }: Format, prompt: string): boolean {
  return thinking !== undefined && prompt.trimEnd().endsWith(thinking.open);
}

/** With thinking switched off, many templates end the prompt in a think block that is already closed. */
export function promptClosesThinking({ thinking }: Format, prompt: string): boolean {
  return thinking !== undefined && prompt.trimEnd().endsWith(thinking.close);
}

/** Without the prompt, a think block that closes but never opens shows that the prompt opened it. */
export function outputClosesThinking({ thinking }: Format, output: string): boolean {
  const close = thinking ? output.indexOf(thinking.close) : -1;
  return thinking !== undefined && close >= 0 && !output.slice(0, close).includes(thinking.open);
}

/** False for the template of a model that does not reason, in a format whose other models do. */
export function templateHasThinking(format: Format | undefined, template: string): boolean {
  const { thinking, derived } = format ?? {};
  if (!thinking || derived || thinking.inTemplate?.test(template)) return true;
  return template.includes(thinking.open) || template.includes(thinking.close);
}

/** Such a template takes thinking out of the history. Models that reason share it with models that do not. */
export function templateOnlyClosesThinking({ thinking }: Format, template: string): boolean {
  return thinking !== undefined && template.includes(thinking.close) && !template.includes(thinking.open);
}
