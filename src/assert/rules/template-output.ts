// Rules about output that the template itself writes.
import { defineFault, investigate } from "../../core/fault.js";
import type { Respelling } from "../../core/observation.js";
import { quote } from "../../core/quote.js";
import { firstDifference } from "../diff.js";
import type { Rule } from "../rule-context.js";
import { narrowDown } from "./advice.js";
import { error, warning } from "./verdict.js";

const SHOWN_CHARACTERS = 24;

type RefusalParams = { offset: number; written: string; demanded: string };

const showText = (text: string): string => (text ? JSON.stringify(text) : "the end of the turn");
const describeRefusal = ({ offset, written, demanded }: RefusalParams): string =>
  `At character ${offset} the template writes ${showText(written)}, but the server's grammar forced ${showText(demanded)}.`;

const forcedOffFormat = defineFault("forced-off-format", describeRefusal);

const RESPELLINGS: Record<Respelling, string> = {
  whitespace: "With other whitespace, the same reply gets through.",
  literal: "With that value in JSON, the same reply gets through.",
  "key-order":
    "Required parameters must come first, and all in the order of their schema. In that order, the same reply gets through.",
  "no-closer": "Only closing markers were left to write.",
};

const respelt = defineFault(
  "respelt",
  (params: RefusalParams & { respelling: Respelling }) =>
    `${describeRefusal(params)} ${RESPELLINGS[params.respelling]}`,
  ["respelling"],
);

export const grammarRefusesFormat: Rule = {
  id: "grammar-refuses-format",
  description:
    "The server's grammar forbids what the template itself writes, so the model is forced away from its training. It is a warning if another spelling gives the same reply.",
  blames: "server",
  holdsWithoutReply: true,
  check(context) {
    const { formatRefusal } = context.observed;
    if (!formatRefusal) return [];
    const { output, offset, demanded, respelling } = formatRefusal;
    // A marker is shown from its start, though the grammar may have refused it only halfway.
    const begun = /[<[][^\s<>[\]]{0,40}$/.exec(output.slice(0, offset))?.[0] ?? "";
    const written = output.slice(offset, offset + SHOWN_CHARACTERS);
    const params = {
      offset: offset - begun.length,
      written: written && begun + written,
      demanded: demanded && begun + demanded,
    };
    if (respelling) return [warning(respelt({ ...params, respelling }), ["server", []])];
    const verdict = error(
      forcedOffFormat(params),
      ["server", narrowDown(context)],
      quote("raw", output, offset),
    );
    return [{ ...verdict, evidence: { ...verdict.evidence, offset } }];
  },
};

const renderedOtherwise = defineFault(
  "rendered-otherwise",
  ({ renderer, offset, ours, theirs }: { renderer: string; offset: number; ours: string; theirs: string }) =>
    `At character ${offset} the case's output has ${showText(ours)}, where ${renderer} makes the template write ${showText(theirs)}.`,
);

const COMPARE_RENDERERS = investigate(
  "compare-renderers",
  "One of the two Jinja engines departs from Python's. Render the template with Transformers to see which.",
);

export const renderersDiffer: Rule = {
  id: "renderers-differ",
  description: "Two Jinja engines make the template write one turn differently. It is always a warning.",
  blames: "unknown",
  holdsWithoutReply: true,
  check({ subject: { output, otherRendering }, observed }) {
    if (output === undefined || !otherRendering || observed.author !== "script") return [];
    const offset = firstDifference(output, otherRendering.output);
    const [ours = "", theirs = ""] = [output, otherRendering.output].map((text) =>
      text.slice(offset, offset + SHOWN_CHARACTERS),
    );
    const fault = renderedOtherwise({ renderer: otherRendering.renderer, offset, ours, theirs });
    return [warning(fault, ["unknown", COMPARE_RENDERERS])];
  },
};
