// What a verdict holds for: the server, the model, the template, and the kind of evidence.
import type { CheckedOn } from "../../core/diagnosis.js";
import type { EngineIdentity } from "../../core/result.js";
import { digestOf } from "../../util/digest.js";
import type { Question } from "./question.js";
import type { Servers } from "./servers.js";
import { isLive, type SetUp } from "./set-up.js";
import type { UserSetUp } from "./user-set-up.js";
import { findObstacle } from "./verdict.js";

async function findEvidence(question: Question): Promise<CheckedOn["evidence"]> {
  const { base, recorded } = question;
  if (await findObstacle(question)) return "recording";
  const requests = recorded ? (await question.listRequests(base)).required : [];
  if (requests.some(({ recordedReply }) => recordedReply)) return "recording";
  return isLive(base) ? "live" : "puppet";
}

async function identify(base: SetUp, servers: Servers): Promise<EngineIdentity | undefined> {
  const { running } = base.server;
  if (running) return { name: running.server.title, version: running.server.version };
  // A server that will not say what it is has still been checked.
  return (await servers.targetFor(base)).identify?.().catch(() => undefined);
}

function describeTemplate({ base, kind }: Question, user: UserSetUp): CheckedOn["template"] {
  const served = base.server.running?.model.template;
  const text = isLive(base) ? served : base.template;
  if (text === undefined) return undefined;
  const sha256 = digestOf(text);
  if (text === served) return { source: "the running server", sha256 };
  if (text !== user.setUp.template) return { source: kind === "case" ? "the case" : "the recording", sha256 };
  return { source: user.templateSource ?? base.model?.name ?? "your set-up", sha256 };
}

export async function describeCheckedOn(
  question: Question,
  user: UserSetUp,
  servers: Servers,
): Promise<CheckedOn> {
  const { base } = question;
  const evidence = await findEvidence(question);
  // No server of the user's had a part in that verdict.
  if (evidence === "recording") return { server: question.recorded?.build, evidence };
  return {
    server: base.server.label,
    engine: await identify(base, servers),
    model: base.server.running?.model.id ?? base.model?.name ?? user.options.model,
    template: describeTemplate(question, user),
    evidence,
  };
}
