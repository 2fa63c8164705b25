// What the workflows on one failure have in common.

import { Judge } from "../../assert/judge.js";
import { type Given, positional, required, text } from "../../core/option-kinds.js";
import { exchangeNumber, ignore } from "../../core/options.js";
import { makeTemporaryFolder, removeTemporaryFolder } from "../../puppet/temporary-folder.js";
import { loadLevels, RULE_OPTIONS } from "../../replay/config.js";
import { setUpFiles, templateFiles } from "../../replay/set-up-files.js";
import type { Target } from "../../replay/target.js";
import { createTargets } from "../../replay/targets/create.js";
import { namesTarget, OWN_TEMPLATE_UNUSED, takesOwnTemplate } from "../../replay/targets/named.js";
import { TARGET_OPTIONS } from "../../replay/targets/option-table.js";
import { ConformError } from "../../util/errors.js";
import { type FailingCase, loadFailingCase } from "./failing-case.js";

export const FAILURE_OPTIONS = {
  file: required(positional(text("A case or a recording"))),
  ...TARGET_OPTIONS,
  exchange: exchangeNumber("The number of the exchange in a recording. Default: the first that failed"),
  finding: text("The fault, by its rule id or words of its message. Default: the first error"),
  ...RULE_OPTIONS,
};

export type FailureOptions = Given<typeof FAILURE_OPTIONS>;

export interface FailureContext {
  failingCase: FailingCase;
  /** Only those that the options name. */
  targets: Target[];
  judge: Judge;
  /** The files that no output may replace. */
  inputs: string[];
}

/** The context lasts for as long as `work` runs, since an exchange is kept as a temporary case. */
export async function withFailure<T>(
  options: FailureOptions,
  work: (context: FailureContext) => Promise<T>,
): Promise<T> {
  const { file, signal, warn = ignore } = options;
  const { targets, formats, ownTemplate } = await createTargets(options);
  if (ownTemplate && !takesOwnTemplate(options)) throw new ConformError(OWN_TEMPLATE_UNUSED);
  const judge = new Judge(formats, loadLevels(options));
  let folder: string | undefined;
  function makeFolder(): string {
    folder = makeTemporaryFolder("conform-case-");
    return folder;
  }
  try {
    const failingCase = await loadFailingCase(file, options, { judge, makeFolder, warn, signal });
    const templates = templateFiles(
      [{ file: failingCase.file, template: failingCase.data.template }],
      formats,
      options,
    );
    const inputs = [file, failingCase.file, ...setUpFiles(options), ...templates];
    return await work({ failingCase, targets: namesTarget(options) ? targets : [], judge, inputs });
  } finally {
    if (folder !== undefined) removeTemporaryFolder(folder);
  }
}
