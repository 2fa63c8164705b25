// What tests need from outside. A test that lacks it is skipped, except under `npm run test:all`, where it fails.
import { existsSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";

const {
  CONFORM_BUILDS = ".builds",
  CONFORM_CHROMIUM,
  CONFORM_NO_SKIPS,
  CONFORM_PYTHON = join(CONFORM_BUILDS, "python", "bin", "python"),
  CONFORM_PYTHON_ENGINES = "",
  CONFORM_REFERENCE,
  CONFORM_TEMPLATES,
  PATH = "",
} = process.env;

const need = (path, lack, inCi = true) =>
  path && existsSync(path) ? { path: resolve(path) } : { lack, inCi };

const engine = (path, lack) => ({ ...need(path, lack), isEngine: true });

export const build = (number) =>
  engine(
    join(CONFORM_BUILDS, String(number), "bin", "llama-server"),
    `needs llama-server ${number}: run scripts/install-builds.sh`,
  );

export const ollama = (version) =>
  engine(
    join(CONFORM_BUILDS, `ollama-${version}`, "bin", "ollama"),
    `needs Ollama ${version}: run scripts/install-builds.sh`,
  );

/** `name` is that of a program in the Python environment of vLLM, SGLang or mlx-lm. */
export const inPythonEngine = (environment, name) =>
  engine(
    join(CONFORM_PYTHON_ENGINES, environment, "bin", name),
    `needs ${environment}: run npm run test:python`,
  );

export const mitmdump = engine(
  join(CONFORM_BUILDS, "mitmproxy", "bin", "mitmdump"),
  "needs mitmproxy: run scripts/install-builds.sh",
);

const onPath = (names) =>
  PATH.split(delimiter)
    .flatMap((folder) => names.map((name) => join(folder, name)))
    .find(existsSync);

export const installed = (name) => need(onPath([name]), `needs ${name}: put it on PATH`);

/** The headless shell opens a page in a third of the time, since it builds no window around it. */
const CHROMIUM_NAMES = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"];

export const chromium = need(
  CONFORM_CHROMIUM ?? onPath(CHROMIUM_NAMES),
  "needs Chromium: put it on PATH or in CONFORM_CHROMIUM",
);

export const python = need(
  CONFORM_PYTHON,
  "needs Python: set CONFORM_PYTHON to one with examples/requirements.txt installed",
);

// These are other people's files, so no clone has them. CI needs them only where it names them.
export const templates = need(
  CONFORM_TEMPLATES,
  "needs publishers' templates: set CONFORM_TEMPLATES",
  Boolean(CONFORM_TEMPLATES),
);
export const reference = need(
  CONFORM_REFERENCE,
  "needs other projects' test data: set CONFORM_REFERENCE",
  Boolean(CONFORM_REFERENCE),
);

/** What a suite lacks, read from the name that `describeWith` gives a skipped one. */
export const findLack = (name) => /\(needs ([^:]+).*\)$/.exec(name)?.[1];

/** Why a test cannot run, if it cannot. */
export function lacking(...needs) {
  const lacks = needs.filter(({ lack }) => lack);
  const fatal = CONFORM_NO_SKIPS && lacks.find(({ inCi }) => inCi);
  if (fatal) throw new Error(`This test ${fatal.lack}`);
  return lacks[0]?.lack;
}

export const actionlint = need(
  join(CONFORM_BUILDS, "actionlint", "bin", "actionlint"),
  "needs actionlint: run scripts/install-builds.sh",
);

export const compose = need(
  join(CONFORM_BUILDS, "compose", "bin", "docker-compose"),
  "needs Docker Compose: run scripts/install-builds.sh",
);

// Only some systems can have it.
export const systemdAnalyze = need(
  onPath(["systemd-analyze"]),
  "needs systemd-analyze: put it on PATH",
  false,
);

const hasUnixTools = process.platform !== "win32";

export const posixShell = need(hasUnixTools && "/bin/sh", "needs /bin/sh: Windows has none", hasUnixTools);

export const powerShell = need(onPath(["pwsh"]), "needs PowerShell: put pwsh on PATH", false);
