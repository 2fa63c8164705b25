// Each folder of src, and the folders that it may import from. Any other import fails the linter.
const BASE = ["util", "core"];
const ALLOWED = {
  util: [],
  core: ["util"],
  apis: BASE,
  oracle: BASE,
  formats: [...BASE, "oracle"],
  assert: [...BASE, "apis", "oracle", "formats"],
  engines: [...BASE, "apis"],
  traffic: [...BASE, "apis", "formats", "engines"],
  templates: [...BASE, "formats", "engines", "traffic"],
  puppet: [...BASE, "apis", "formats", "templates"],
  cases: [...BASE, "apis", "oracle", "formats", "assert", "engines", "traffic", "templates"],
  recorder: [...BASE, "apis", "formats", "assert", "engines", "traffic", "cases"],
  report: [...BASE, "assert"],
};
const BELOW_REPLAY = Object.keys(ALLOWED);
ALLOWED.replay = BELOW_REPLAY;
ALLOWED.diagnose = [...BELOW_REPLAY, "replay"];
ALLOWED.testing = [...BELOW_REPLAY, "replay"];
ALLOWED.cli = [...BELOW_REPLAY, "replay", "diagnose"];

const inFolders = (folders) => `^src/(${folders.join("|")})/`;

const ENGINE_FOLDER = "^src/engines/[^/]+/";

module.exports = {
  forbidden: [
    {
      name: "engine-only-through-registry",
      severity: "error",
      from: { pathNot: "^src/engines/" },
      to: { path: ENGINE_FOLDER },
    },
    {
      name: "engines-apart",
      severity: "error",
      from: { path: "^src/engines/([^/]+)/" },
      to: { path: ENGINE_FOLDER, pathNot: "^src/engines/$1/" },
    },
  ],
  allowed: [
    ...Object.entries(ALLOWED).map(([folder, others]) => ({
      from: { path: inFolders([folder]) },
      to: { path: inFolders([folder, ...others]) },
    })),
    // Only the part of an engine that replays a script knows the puppet, and what a target is made of.
    {
      from: { path: "^src/engines/[^/]+/puppet/" },
      to: { path: inFolders(["puppet", "oracle", "formats", "assert", "templates", "cases", "replay"]) },
    },
    {
      from: { path: "^src/engines/replay\\.ts$" },
      to: { path: inFolders(["replay"]), dependencyTypes: ["type-only"] },
    },
    // Its set-up is read from templates, models and the options of a replay, and asked of a model without weights.
    {
      from: { path: "^src/engines/(?:[^/]+/set-up/|set-up|program)" },
      to: { path: inFolders(["formats", "templates", "replay", "puppet"]) },
    },
    // A cure for a model is written from that model's own template.
    {
      from: { path: "^src/engines/[^/]+/places/" },
      to: { path: inFolders(["oracle", "formats", "templates"]) },
    },
    // A log that lacks its agent's tools gets those of the profile.
    { from: { path: "^src/traffic/agent-logs/" }, to: { path: "^src/cases/profiles/" } },
    // A report names the command that started conform, without the user's home folder.
    { from: { path: "^src/report/own-command\\.ts$" }, to: { path: "^src/cases/redaction/own-paths\\.ts$" } },
    { from: { path: "^src/index\\.ts$" }, to: { pathNot: inFolders(["cli"]) } },
  ],
  allowedSeverity: "error",
  options: { includeOnly: "^src/", tsPreCompilationDeps: true },
};
