// Parrot parses as the reference parser does. From version 2, it trims the text in arguments, unless it has --keep-spaces.
// In version 2.5 that flag loses the sign §, and version 0 reads no call at all.
import { readOutput } from "../../../src/formats/subject-reading.ts";
import { loadScript } from "../../../src/replay/targets/scripted.ts";

function withText(call, change) {
  const changed = JSON.parse(call.arguments, (_, value) =>
    typeof value === "string" ? change(value) : value,
  );
  return { ...call, arguments: JSON.stringify(changed) };
}

function misread(reply, raw, version, keepsSpaces) {
  if (version === "0") return { ...reply, content: raw, calls: [], finishReason: "stop" };
  const changing = (change) => ({ ...reply, calls: reply.calls.map((call) => withText(call, change)) });
  if (keepsSpaces) return version === "2.5" ? changing((text) => text.replaceAll("§", "")) : reply;
  return Number(version) >= 2 ? changing((text) => text.trim()) : reply;
}

export function createParrotTarget({ location: version, label, options, formats, own }, traits) {
  const keepsSpaces = options.serverArgs?.some((word) => /^(-k|--keep-spaces)$/.test(word));
  return {
    label,
    ownTemplate: own?.text,
    identify: async () => ({ name: traits.title, version }),
    async observe(subject) {
      const script = loadScript(subject, formats, undefined, own?.text);
      if ("skipped" in script) return script;
      const { raw, format, thinkingOpen, template } = script;
      const read = readOutput(subject, format, raw, thinkingOpen, subject.cutOff).reply;
      const reply = misread(read, raw, version, keepsSpaces);
      const attempts = [{ mode: "whole", reply, raw }];
      return { author: "script", parser: "plug-in", engine: traits, template, attempts };
    },
    reproFiles: async () => new Map([["run.sh", `parrot@${version} parse output.txt\n`]]),
  };
}
