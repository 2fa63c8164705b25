// A stand-in for the hub, since a test cannot make the real one gate a model or limit its rate.
import { join } from "node:path";
import { afterAll, afterEach, beforeEach, describe, expect, it, vi } from "vitest";
import { downloadTemplate } from "../../src/templates/hub.ts";
import { readHubModelHeader } from "../../src/templates/hub-model.ts";
import { templateFrom } from "../../src/templates/sources.ts";
import { headerOnly } from "../doctor/support.js";
import { cleanUp, scratch } from "../support/cli.js";
import { mockServer } from "../support/traffic.js";

afterAll(cleanUp);
afterEach(() => vi.unstubAllEnvs());
beforeEach(() => {
  vi.stubEnv("LLAMA_CACHE", scratch());
  vi.stubEnv("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1");
  for (const name of ["HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE", "HF_TOKEN", "HUGGING_FACE_HUB_TOKEN"])
    vi.stubEnv(name, "");
});

/** Each model's template is the name of its file. `refuse` gives a status and headers for a request that is turned away. */
async function startHub(pages, refuse = () => undefined) {
  const hub = await mockServer((request, response) => {
    const refusal = refuse(request);
    if (refusal) return response.writeHead(...refusal).end("No.");
    const { pathname, searchParams } = new URL(request.url, hub.url);
    if (!pathname.startsWith("/api/")) return response.end(headerOnly(pathname.split("/").at(-1)));
    const page = Number(searchParams.get("cursor"));
    if (pages[page + 1])
      response.setHeader("link", `<${hub.url}${pathname}?recursive=true&cursor=${page + 1}>; rel="next"`);
    response.end(JSON.stringify(pages[page].map((path) => ({ path }))));
  });
  vi.stubEnv("HF_ENDPOINT", hub.url);
}

const chosenFor = async (name, token) => (await readHubModelHeader({ name, token })).template;

describe("-hf", () => {
  it("tells F16 from BF16", async () => {
    await startHub([["a-BF16.gguf", "a-F16.gguf"]]);
    expect(await chosenFor("org/a:f16")).toBe("a-F16.gguf");
    expect(await chosenFor("org/a:BF16")).toBe("a-BF16.gguf");
  });

  it("reads every page of the list", async () => {
    await startHub([["a-Q2_K.gguf"], ["a-Q3_K.gguf"], ["a-Q4_K_M.gguf"]]);
    expect(await chosenFor("org/a")).toBe("a-Q4_K_M.gguf");
    expect(await chosenFor("org/a:Q2_K")).toBe("a-Q2_K.gguf");
  });

  it.each(["111", "222"])("takes the cached snapshot that main names, %s", async (commit) => {
    const files = {
      "refs/earlier": "111",
      "refs/main": `${commit}\n`,
      "snapshots/111/a.gguf": headerOnly("111"),
      "snapshots/222/a.gguf": headerOnly("222"),
    };
    const inCache = Object.entries(files).map(([name, content]) => [`models--org--a/${name}`, content]);
    vi.stubEnv("LLAMA_CACHE", scratch(Object.fromEntries(inCache)));
    vi.stubEnv("HF_HUB_OFFLINE", "1");
    expect(await chosenFor("org/a")).toBe(commit);
  });

  it("says what to do about a file that is listed but gated", async () => {
    await startHub(
      [["a.gguf"]],
      ({ url, headers }) => url.includes("/resolve/") && headers.authorization !== "Bearer good" && [401],
    );
    await expect(chosenFor("org/a")).rejects.toThrow("accept its licence there and set HF_TOKEN");
    await expect(chosenFor("org/a", "stale")).rejects.toThrow("check that your token is still valid");
    expect(await chosenFor("org/a", "good")).toBe("a.gguf");
  });
});

it.each([
  ["/api/", { "retry-after": "42" }, () => chosenFor("org/a")],
  ["/resolve/", { ratelimit: '"resolvers";r=0;t=42' }, () => chosenFor("org/a")],
  [".jinja", { "retry-after": "42" }, () => downloadTemplate("org/a")],
])("says how long to wait where the hub limits the rate of %s", async (path, headers, ask) => {
  await startHub([["a.gguf"]], ({ url }) => url.includes(path) && [429, headers]);
  await expect(ask()).rejects.toThrow("too many requests. Try again in 42 seconds");
});

it.each(["", "tokenizer_config.json"])(
  "takes a folder's chat_template.jinja before its config, given %j",
  async (name) => {
    const config = { "tokenizer_config.json": { chat_template: "old" } };
    expect(await templateFrom(join(scratch({ ...config, "chat_template.jinja": "new" }), name))).toBe("new");
    expect(await templateFrom(join(scratch(config), name))).toBe("old");
  },
);
