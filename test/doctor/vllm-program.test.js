import { afterEach, describe, expect, it, vi } from "vitest";
import { vllmEngine } from "../../src/engines/vllm/engine.ts";
import { vllmSupport } from "../../src/engines/vllm/set-up/program.ts";

afterEach(() => vi.unstubAllEnvs());

const program = vllmSupport.open({ engine: vllmEngine, location: "vllm", label: "vllm", options: {} });
const PLAN = { parsedWith: ["--tool-call-parser", "hermes"], isBehindProxy: false, repairs: false };

function read(flags) {
  const command = `vllm serve org/model --enable-auto-tool-choice ${flags}`.split(" ");
  return program.readSettings({ ...vllmSupport.splitCommand(command), templateFrom: async () => "{{ x }}" });
}

describe.each([" ", "="])("vLLM's flags, with %j before their values", (joint) => {
  const spelt = (flags) => read(flags.replaceAll("=", joint));

  it("give the context, the port and the parser", async () => {
    const settings = await spelt("--tool-call-parser=hermes --max-model-len=2048 --port=9000");
    expect((await program.findContext(settings)).size).toBe(2048);
    expect(program.readAccess(settings)).toMatchObject({ port: "9000", isGuarded: false });
    expect(program.listReplayArgs(settings)).toEqual(["--tool-call-parser", "hermes"]);
    expect(settings.uncheckedFlags).toEqual([]);
  });

  it("are replaced by a fix, and not repeated", async () => {
    const { words } = program.writeCommand(await spelt("--tool-call-parser=mistral"), PLAN);
    expect(words.join(" ")).toBe("vllm serve org/model --enable-auto-tool-choice --tool-call-parser hermes");
  });

  it("keep the proxy away from a server with TLS", async () => {
    const settings = await spelt("--tool-call-parser=hermes --ssl-certfile=a.pem");
    expect(program.readAccess(settings)).toMatchObject({ isGuarded: true, proxyObstacle: "speaks TLS" });
  });
});

it("carries a key from the environment", async () => {
  vi.stubEnv("VLLM_API_KEY", "open-sesame");
  const settings = await read("--tool-call-parser hermes");
  expect(settings.variables).toMatchObject([{ name: "VLLM_API_KEY" }]);
  expect(program.readAccess(settings).isGuarded).toBe(true);
});

it("keeps a vLLM on loopback whose command the user did not give", () => {
  const { words } = program.writeCommand({ args: [], variables: [] }, PLAN);
  expect(words.slice(-2)).toEqual(["--host", "127.0.0.1"]);
});
