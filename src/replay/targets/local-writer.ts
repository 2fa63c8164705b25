import type { Registry } from "../../formats/registry.js";
import { renderWith } from "../../oracle/rendering.js";
import type { TemplateWriter } from "../../oracle/writer.js";

/** Undefined if the template does not work on our own renderer. */
export function localWriter(template: string, formats: Registry): TemplateWriter | undefined {
  const { local } = formats.readTemplate(template);
  return (
    local && {
      renderer: "conform's own renderer",
      habits: local.habits,
      perform: async (work) => renderWith(local.render, work),
    }
  );
}
