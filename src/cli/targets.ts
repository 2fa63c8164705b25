import type { Argv } from "yargs";
import type { Registry } from "../formats/registry.js";
import { ConformError } from "../model/errors.js";
import type { Target } from "../replay/target.js";
import { liveTarget } from "../replay/targets/live.js";
import { PuppetTarget } from "../replay/targets/puppet.js";
import { recordedTarget } from "../replay/targets/recorded.js";
import { referenceTarget } from "../replay/targets/reference.js";
import { count, labelled, repeatable, serverKey, text } from "./options.js";

export const targetOptions = <T>(parser: Argv<T>) =>
  parser.options({
    "llama-server": repeatable("Replay raw output on this binary, with no model. LABEL=BIN names the column"),
    templates: text("Folder in which templates are looked up by file name (env CONFORM_TEMPLATES)"),
    server: repeatable(
      "Send requests to the model at this URL. LABEL=URL names the column. Key: env CONFORM_API_KEY",
    ),
    model: text("The model name to send to --server"),
    timeout: count(
      "timeout",
      "Seconds of silence after which a server counts as hung (puppet: 60, live: none)",
      1,
      86_400,
    ),
  });

type TargetArgs = Awaited<ReturnType<typeof targetOptions<unknown>>["argv"]>;

/** The targets that the flags name. With none, cases go to the reference parser and exchanges stay as recorded. */
export function targetsOf(args: TargetArgs, formats: Registry): Target[] {
  const templatesDir = args.templates ?? (process.env.CONFORM_TEMPLATES || undefined);
  const timeoutMs = args.timeout && args.timeout * 1000;
  const targets = [
    ...(args.llamaServer ?? [])
      .map(labelled)
      .map(
        ({ label, value }) => new PuppetTarget({ binary: value, label, templatesDir, timeoutMs }, formats),
      ),
    ...(args.server ?? [])
      .map(labelled)
      .map(({ label, value }) =>
        liveTarget({ address: value, label, model: args.model, key: serverKey(), timeoutMs }),
      ),
  ];
  const twin = targets.find(
    ({ label }, index) => targets.findIndex((other) => other.label === label) < index,
  );
  if (twin) throw new ConformError(`two targets are labelled ${twin.label}. Tell them apart with LABEL=...`);
  return targets.length > 0 ? targets : [referenceTarget(formats, templatesDir), recordedTarget()];
}
