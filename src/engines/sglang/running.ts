// What a running SGLang tells. Its /health may generate, so that is never asked.
import { jsonBody } from "../../util/http.js";
import { asString } from "../../util/json.js";
import { wordsOfShellLine } from "../../util/text.js";
import { asSize, asText, listModelsOf, toServedModel } from "../model-list.js";
import type { RunningSupport, ServedModel } from "../running.js";

export const runningSglang: RunningSupport = {
  usualPorts: [30000],

  async inspect(client) {
    const entries = await listModelsOf(client, "sglang");
    if (entries.length === 0) return undefined;
    const info =
      jsonBody(await client.get("/server_info")) ?? jsonBody(await client.get("/get_server_info")) ?? {};
    // A cache that is smaller than the model's context limits each request.
    const limits = [entries[0]?.max_model_len, info.max_total_num_tokens].flatMap(
      (each) => asSize(each) ?? [],
    );
    const shared: Partial<ServedModel> = {
      state: "loaded",
      contextSize: limits.length > 0 ? Math.min(...limits) : undefined,
      modelFile: asText(info.model_path),
      reportedCommand: info.launch_command ? wordsOfShellLine(asString(info.launch_command)) : undefined,
    };
    const models = entries.map((entry) => ({ ...toServedModel(entry), ...shared }));
    return { title: "SGLang", role: "server", state: "ready", version: asText(info.version), models };
  },
};
