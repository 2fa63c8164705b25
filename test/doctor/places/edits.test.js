// A change in the text of a file that the user wrote.
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { editConfig } from "../../../src/engines/litellm/places.ts";
import { editPreset } from "../../../src/engines/llama-cpp/places/preset.ts";
import { editSwapConfig } from "../../../src/engines/llama-cpp/places/swap-config.ts";
import { splitSwapCommand } from "../../../src/engines/llama-cpp/server/deployment.ts";
import { edit } from "./support.js";

const macro = (name) => `\${${name}}`;
const PORT = macro("PORT");
const MORE_CONTEXT = edit({ add: ["--ctx-size", "32768"], drop: ["--special"] });
const withCrlf = (text) => text.replaceAll("\n", "\r\n");

describe("llama-swap's configuration", () => {
  const around = (cmd) =>
    `# Mine\nmodels:\n  coder:\n    cmd: ${cmd}\n    ttl: 60 # seconds\n  other:\n    cmd: server -c 1\n`;
  const wordsOf = (text) => splitSwapCommand(parse(text).models.coder.cmd);

  it("changes only the lines of the flags", () => {
    const lines = (...rest) => ["|", `server --port ${PORT}`, "# The weights", ...rest].join("\n      ");
    const before = around(lines("-m a.gguf -c 4096", "--special", "--temp 0.2"));
    const after = around(lines("-m a.gguf", "--temp 0.2", "--ctx-size 32768"));
    expect(editSwapConfig(before, "coder", MORE_CONTEXT)).toBe(after);
    expect(editSwapConfig(withCrlf(before), "coder", MORE_CONTEXT)).toBe(withCrlf(after));
  });

  it.each([
    ["plain", `server -c 4096 ${macro("gpu")} --special -m 'a b.gguf'`],
    ["quoted", `"server -c 4096 ${macro("gpu")} --special -m 'a b.gguf'"`],
    ["folded", `>\n      server -c 4096 ${macro("gpu")}\n      --special -m 'a b.gguf'`],
    [
      "continued",
      `|\n      server \\\n        -c 4096 ${macro("gpu")} \\\n        --special \\\n        -m 'a b.gguf'`,
    ],
  ])("keeps macros and values as they are in a %s command", (_, cmd) => {
    const add = ["--ctx-size", "32768", "--chat-template-kwargs", `{"a": "it's #1: $x"}`];
    const after = editSwapConfig(around(cmd), "coder", { ...MORE_CONTEXT, add });
    expect(wordsOf(after)).toEqual(["server", macro("gpu"), "-m", "a b.gguf", ...add]);
    expect(after).toMatch(/^# Mine\n.*\n {4}ttl: 60 # seconds\n {2}other:\n {4}cmd: server -c 1\n$/s);
  });

  it("puts the proxy on the port that the server gets", () => {
    const proxy = { words: ["/my node/node", "conform.js", "proxy"], address: ["--port", "8080"] };
    const after = editSwapConfig(
      around(`|\n      server --port ${PORT}\n      -c 1`),
      "coder",
      edit({ proxy }),
    );
    expect(wordsOf(after)).toEqual([
      ...proxy.words,
      "--port",
      PORT,
      "--",
      "server",
      "--port",
      PORT,
      "-c",
      "1",
    ]);
    expect(editSwapConfig(around(macro("server")), "coder", edit({ proxy }))).toBeUndefined();
  });

  it.each([
    ["a flag that stands in a macro", around(`server ${macro("flags")}`), MORE_CONTEXT],
    ["a value that it would take for a macro", around("server"), edit({ add: ["--alias", PORT] })],
    ["a command that other models may share", around("&shared server --special"), MORE_CONTEXT],
    ["a file that is not YAML", "models: [", MORE_CONTEXT],
  ])("leaves to the user %s", (_, text, change) => {
    expect(editSwapConfig(text, "coder", change)).toBeUndefined();
  });
});

describe("a router's preset", () => {
  const around = (...lines) =>
    ["[*]", "c = 1", "", "[coder]", ...lines, "", "; The next", "[other]", "c = 2", ""].join("\n");

  it.each(["c", "ctx-size", "LLAMA_ARG_CTX_SIZE"])(
    "replaces the key %s in the model's section alone",
    (key) => {
      const before = around("model = a.gguf", `${key} = 4096`, "special = true");
      const after = around("model = a.gguf", "ctx-size = 32768");
      expect(editPreset(before, "coder", MORE_CONTEXT)).toBe(after);
      expect(editPreset(withCrlf(before), "coder", MORE_CONTEXT)).toBe(withCrlf(after));
    },
  );

  it("turns a switch on, and adds a section that is missing", () => {
    const change = edit({ add: ["--jinja"], drop: ["--no-jinja"] });
    expect(editPreset(around("jinja = false"), "coder", change)).toBe(around("jinja = true"));
    expect(editPreset("[*]\nc = 1", "coder", change)).toBe("[*]\nc = 1\n\n[coder]\njinja = true\n");
  });

  it.each([
    ["a flag that is set elsewhere", "coder", MORE_CONTEXT],
    ["a value that would end in a comment", "coder", edit({ add: ["--chat-template-file", "/a#b.jinja"] })],
    ["a name that would end its heading", "a]\n[b", edit({ add: ["--jinja"] })],
  ])("leaves to the user %s", (_, model, change) => {
    expect(editPreset(around(), model, change)).toBeUndefined();
  });
});

describe("LiteLLM's config", () => {
  const BOTH = { usesChat: true, dropsParameters: true };
  const around = (params) =>
    `model_list:\n  - model_name: coder # mine\n    litellm_params:${params}\n  - model_name: other\n    litellm_params: { model: ollama/b }\n`;

  it.each([
    ["\n      model: ollama/a", "\n      drop_params: true\n      model: ollama_chat/a"],
    [
      '\n      model: "ollama/a"\n      drop_params: false',
      '\n      model: "ollama_chat/a"\n      drop_params: true',
    ],
    [" {model: ollama/a}", " {drop_params: true, model: ollama_chat/a}"],
  ])("changes %j of the one model", (before, after) => {
    expect(editConfig(around(before), "coder", BOTH)).toBe(around(after));
    expect(editConfig(withCrlf(around(before)), "coder", BOTH)).toBe(withCrlf(around(after)));
  });

  it("leaves a model that the file does not list to the user", () => {
    expect(editConfig(around(" {model: ollama/a}"), "third", BOTH)).toBeUndefined();
  });
});
