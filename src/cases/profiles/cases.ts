// The cases of a profile: the same few tasks for every agent, each in that agent's own kind of request.
import { DIALECTS } from "../../apis/dialects.js";
import type { Client } from "../../core/clients.js";
import { asArray, type Json, type JsonObject } from "../../util/json.js";
import { CASE_VERSION, type Case } from "../schema.js";
import { claudeCode } from "./claude-code.js";
import { cline } from "./cline.js";
import { codex } from "./codex.js";
import { hermes } from "./hermes.js";
import { opencode } from "./opencode.js";
import { pi } from "./pi.js";
import type { AnsweredCall, Profile, Step } from "./profile.js";
import { qwenCode } from "./qwen-code.js";

export const PROFILES: Record<Client, Profile> = {
  "claude-code": claudeCode,
  codex,
  opencode,
  pi,
  "qwen-code": qwenCode,
  hermes,
  cline,
};

/** A red square of 64 pixels a side. */
const IMAGE =
  "iVBORw0KGgoAAAANSUhEUgAAAEAAAABAAQMAAACQp+OdAAAAA1BMVEX/AAAZ4gk3AAAAD0lEQVR4nGNgGAWjgHwAAAJAAAFZNqEDAAAAAElFTkSuQmCC";

const FOLLOW_THE_NOTES = "Read /project/start.txt, follow it from file to file, and tell me the password.";
const SUMMARY = "Until now, the user has asked for the password, and no file has been read.";

/** Some templates take only ids of nine letters and digits. */
const callId = (number: number): string => `call0000${number}`;

interface Scenario {
  name: string;
  title: string;
  request: JsonObject;
  expect: Case["expect"];
}

function listScenarios(profile: Profile): Scenario[] {
  const { api, fields, read, view = read, opening, step, compacted, titleRequest } = profile;
  const withTurns = (turns: Json[]): JsonObject => ({ [DIALECTS[api].edits.turnsField]: turns, ...fields });
  const after = (task: string, ...steps: Step[]) => withTurns([...opening(task), ...steps.flatMap(step)]);
  const reading = (number: number, file: string, result: string): AnsweredCall => ({
    id: callId(number),
    ...read(`/project/${file}`),
    result,
  });
  // Only the name is expected, since a model may well fill in optional arguments.
  const aRead = { name: read("").name };
  const start = reading(1, "start.txt", "Go on with /project/second.txt.");
  const second = reading(2, "second.txt", "The password is heron.");
  const twoReads = [
    reading(1, "a.txt", "Go on with /project/c.txt."),
    reading(2, "b.txt", "Go on with /project/d.txt."),
  ];
  const viewing = { id: callId(1), ...view("/project/square.png"), result: "The file is a picture." };

  const scenarios: Scenario[] = [
    {
      name: "first-request",
      title: "the first request",
      request: after(FOLLOW_THE_NOTES),
      expect: { tool_calls: [aRead] },
    },
    {
      name: "tool-loop",
      title: "the third turn of a tool loop",
      request: after(FOLLOW_THE_NOTES, { calls: [start] }, { calls: [second] }),
      expect: { content: { $pattern: "[Hh]eron" }, tool_calls: [] },
    },
    {
      name: "parallel-calls",
      title: "two calls in one turn, and their results",
      request: after(
        "Read /project/a.txt and /project/b.txt. Then read the two files that they name, with two calls in one turn.",
        { calls: twoReads },
      ),
      expect: { tool_calls: [aRead, aRead] },
    },
    {
      name: "thinking-sent-back",
      title: "thinking that is sent back with its call",
      request: after(FOLLOW_THE_NOTES, { reasoning: "The trail begins in the first file.", calls: [start] }),
      expect: { tool_calls: [aRead] },
    },
    {
      name: "image-in-result",
      title: "an image in a tool's result",
      request: after("Look at /project/square.png, and tell me its colour.", {
        calls: [viewing],
        image: IMAGE,
      }),
      expect: { content: { $pattern: "[Rr]ed" }, tool_calls: [] },
    },
  ];
  if (compacted)
    scenarios.push({
      name: "after-compaction",
      title: "a turn after the history was compacted",
      request: withTurns(compacted(FOLLOW_THE_NOTES, SUMMARY)),
      expect: { tool_calls: [aRead] },
    });
  if (titleRequest)
    scenarios.push({
      name: "title-request",
      title: "the request for a title, which has no tools",
      request: titleRequest(FOLLOW_THE_NOTES),
      expect: { content: { $any: true } },
    });
  return scenarios.filter(({ name }) => !profile.leavesOut?.some((absent) => absent === name));
}

/** The cases have no output, so they fit any template. Their ids are `CLIENT/SCENARIO`. */
export function profileCases(client: Client): (Case & { id: string })[] {
  const profile = PROFILES[client];
  return listScenarios(profile).map(({ name, title, request, expect }) => ({
    version: CASE_VERSION,
    id: `${client}/${name}`,
    title: `${profile.title} ${profile.version}: ${title}`,
    tags: ["profile"],
    client,
    api: profile.api,
    request,
    expect,
  }));
}

const LATER_TURNS = ["tool-loop", "parallel-calls", "thinking-sent-back"];

/** A first request that the agent really sent, continued as its profile would continue it. */
export function withLaterTurns(profile: Profile, first: JsonObject): { name: string; request: JsonObject }[] {
  const { [DIALECTS[profile.api].edits.turnsField]: turns, ...fields } = first;
  return listScenarios({ ...profile, fields, opening: () => asArray(turns) })
    .filter(({ name }) => LATER_TURNS.includes(name))
    .map(({ name, request }) => ({ name, request }));
}
