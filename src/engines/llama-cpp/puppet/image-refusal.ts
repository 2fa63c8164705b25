// The puppet gets a word in place of each image, which would hide a server that refuses an image in that place.
import { DIALECTS } from "../../../apis/dialects.js";
import type { Attempt } from "../../../core/observation.js";
import type { Subject } from "../../../core/subject.js";
import { withTokenLimit } from "../../../puppet/cue.js";
import { hasMedia } from "../evidence/rendering.js";
import { exceedsContext, lacksVision } from "../model-limits.js";
import type { LlamaClient } from "../server/client.js";

/**
 * Sends an agent's request with its images. A server that takes them gets as far as saying that the puppet has no
 * vision, so only another refusal counts. It says that before it would fetch any image.
 */
export async function findImageRefusal(client: LlamaClient, subject: Subject): Promise<Attempt | undefined> {
  const { api, request, native } = subject;
  if (!native || subject.client === undefined || !hasMedia(request)) return undefined;
  const { path, decodeReply } = DIALECTS[api];
  const { attempt } = decodeReply(
    await client.post(path, withTokenLimit({ ...native, stream: false }, 1, api)),
    {},
  );
  const { failure } = attempt;
  const isRefusal = failure?.status === 400 && !lacksVision(failure) && !exceedsContext(failure);
  return isRefusal ? attempt : undefined;
}
