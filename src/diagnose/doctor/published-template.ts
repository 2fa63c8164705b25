// A GGUF file keeps the template of the day on which it was made. Its publisher may have corrected that since.
import { downloadTemplate } from "../../templates/hub.js";
import { ConformError } from "../../util/errors.js";
import type { RemedyContext } from "./remedies.js";
import type { UserSetUp } from "./user-set-up.js";

/** It is fetched once, and only when a fault calls for it. */
export function publishedTemplate(
  { setUp: { model, template }, formats, mayFetch, options }: UserSetUp,
  onUntried: RemedyContext["onUntried"],
): RemedyContext["fetchPublished"] {
  async function fetchOnce(source: string, own: string) {
    const text = await downloadTemplate(source).catch((error) => {
      if (!(error instanceof ConformError)) throw error;
      options.warn?.(`the current template of ${source} was not tried: ${error.message}`);
    });
    if (!text || text === template) return undefined;
    // A fine-tuned model may write other calls than the one that it was made from.
    const [ownFormat, publishedFormat] = [own, text].map((each) => formats.readTemplate(each).format?.id);
    return ownFormat === undefined || ownFormat === publishedFormat ? { text, source } : undefined;
  }
  async function fetchIfAllowed(source: string, own: string) {
    const question = `Download the template that ${source} publishes now from Hugging Face, and try it?`;
    if (mayFetch || (options.fetchTemplate === undefined && (await options.confirm?.(question))))
      return fetchOnce(source, own);
    onUntried(`The template that ${source} publishes now was not tried. --fetch-template downloads it.`);
    return undefined;
  }
  let fetched: ReturnType<typeof fetchOnce> | undefined;
  return async () => {
    if (model?.source) fetched ??= fetchIfAllowed(model.source, model.template);
    return fetched;
  };
}
