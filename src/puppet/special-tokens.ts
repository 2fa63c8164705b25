// Which markers are single tokens, and of what type. That changes what a server does with them.
import type { Format } from "../formats/format.js";
import type { ModelHeader } from "../templates/model-file.js";
import { TokenType } from "../templates/model-file.js";
import type { VocabularySpec } from "./vocabulary.js";

/** What most models of the format have. */
function usualVocabulary(format: Format | undefined): VocabularySpec {
  const [eos = "</s>", ...otherEnds] = format?.endTokens ?? [];
  const markerType = format?.controlMarkers ? TokenType.Control : TokenType.UserDefined;
  const tokens: VocabularySpec["tokens"] = [
    ...otherEnds.map((text): [string, TokenType] => [text, TokenType.Control]),
    ...(format?.markers ?? []).map((text): [string, TokenType] => [text, markerType]),
  ];
  return { bos: format?.bosToken ?? "<s>", eos, tokens };
}

/** With a model's header, a marker that its vocabulary lacks is plain text. */
export function vocabularyFor(
  format: Format | undefined,
  template: string,
  model?: ModelHeader,
): VocabularySpec {
  const usual = usualVocabulary(format);
  if (!model) return usual;
  const markers = [usual.eos, ...usual.tokens.map(([text]) => text)];
  const inTemplate = model.special.filter((text) => text.trim() && template.includes(text));
  const tokens = [...new Set([...markers, ...inTemplate])].flatMap((text): VocabularySpec["tokens"] => {
    const type = model.types.get(text);
    return type === undefined ? [] : [[text, type]];
  });
  const { eos = usual.eos, bos = usual.bos } = model;
  // The puppet needs two tokens here, where some models have one.
  return { bos: bos === eos ? "<|start of text|>" : bos, eos, tokens };
}

/** The puppet always ends with its EOS token, so another end token has to take that place. */
export function endingWith(vocabulary: VocabularySpec, endToken = vocabulary.eos): VocabularySpec {
  if (endToken === vocabulary.eos) return vocabulary;
  return {
    ...vocabulary,
    eos: endToken,
    tokens: [[vocabulary.eos, TokenType.Control], ...vocabulary.tokens],
  };
}
