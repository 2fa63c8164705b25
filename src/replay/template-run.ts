import { dirname, join } from "node:path";
import { isBundled } from "../cases/bundled.js";
import type { Subject } from "../core/subject.js";
import { makeTemporaryFolder, removeTemporaryFolder } from "../puppet/temporary-folder.js";
import { isWrittenInPlace } from "../report/output-file.js";
import { ConformError, explaining } from "../util/errors.js";
import type { RunOptions } from "./run.js";
import type { TargetSet } from "./targets/create.js";
import { OWN_TEMPLATE_UNUSED, takesOwnTemplate } from "./targets/named.js";

export interface TemplateCases {
  subjects: Subject[];
  /** False for a bundled case that was written for another template. */
  suits(subject: Subject): boolean;
}

/** Beside the report. Undefined where a run writes no report to a file. */
export function templateCasesFolder({ html, json }: RunOptions): string | undefined {
  const report = [html, json].find(
    (path) => path !== undefined && !explaining(`cannot write ${path}`, () => isWrittenInPlace(path)),
  );
  return report && join(dirname(report), "template-cases");
}

function refuseStrayOptions({ generate, tools }: RunOptions, { ownTemplate }: TargetSet): void {
  if (generate === undefined && tools !== undefined) throw new ConformError("--tools goes with --generate N");
  if (generate === undefined) return;
  if (tools === undefined)
    throw new ConformError("--generate needs --tools, with a request, a recording or an MCP list of tools");
  if (!ownTemplate)
    throw new ConformError(
      "--generate needs --template or --model-file, which writes the calls. --template also takes a recording",
    );
}

/** The cases last for as long as `work` runs, since without a report they lie in a temporary folder. */
export async function withTemplateCases<T>(
  options: RunOptions,
  targetSet: TargetSet,
  withScenarios: boolean,
  work: (cases: TemplateCases) => Promise<T>,
): Promise<T> {
  refuseStrayOptions(options, targetSet);
  const { ownTemplate: own, formats, targets } = targetSet;
  const checksAgents = Boolean(options.client?.length) && takesOwnTemplate(options);
  const writesCases = withScenarios || checksAgents || options.generate !== undefined;
  if (own && !writesCases && !takesOwnTemplate(options)) throw new ConformError(OWN_TEMPLATE_UNUSED);
  if (!own || !writesCases) return work({ subjects: [], suits: () => true });

  const [{ writeTemplateCases }, { TemplateLibrary }] = await Promise.all([
    import("./template-cases.js"),
    import("../templates/library.js"),
  ]);
  const library = new TemplateLibrary(formats, { own: own.text });
  const suits = (subject: Subject): boolean =>
    !isBundled(subject.file) || (library.fits(subject) && !library.presumesThinking(subject));
  const kept = templateCasesFolder(options);
  const folder = kept ?? makeTemporaryFolder("conform-cases-");
  try {
    const subjects = await writeTemplateCases({ own, formats, targets, folder, withScenarios }, options);
    return await work({ subjects, suits });
  } finally {
    // A server has been started to render the template, whether or not the run came to begin.
    await Promise.all(targets.map((target) => target.close?.()));
    if (!kept) removeTemporaryFolder(folder);
  }
}
