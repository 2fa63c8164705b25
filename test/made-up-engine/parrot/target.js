// Parrot parses as the reference parser does. From version 2, it trims the text in arguments, unless it has --keep-spaces.
import { readOutput } from "../../../src/formats/subject-reading.ts";
import { loadScript } from "../../../src/replay/targets/scripted.ts";

const trimText = (_, value) => (typeof value === "string" ? value.trim() : value);
const trimmed = (call) => ({ ...call, arguments: JSON.stringify(JSON.parse(call.arguments, trimText)) });

export function createParrotTarget({ location: version, label, options, formats, own }, traits) {
  const trims =
    Number(version) >= 2 && !options.serverArgs?.some((word) => /^(-k|--keep-spaces)$/.test(word));
  return {
    label,
    ownTemplate: own?.text,
    identify: async () => ({ name: traits.title, version }),
    async observe(subject) {
      const script = loadScript(subject, formats, undefined, own?.text);
      if ("skipped" in script) return script;
      const { raw, format, thinkingOpen, template } = script;
      const read = readOutput(subject, format, raw, thinkingOpen, subject.cutOff).reply;
      const reply = trims ? { ...read, calls: read.calls.map(trimmed) } : read;
      const attempts = [{ mode: "whole", reply, raw }];
      return { author: "script", parser: "plug-in", engine: traits, template, attempts };
    },
    reproFiles: async () => new Map([["run.sh", `parrot@${version} parse output.txt\n`]]),
  };
}
