import { FEW_JOBS } from "../../../puppet/run-options.js";
import { type CreateEngineTarget, isAddress } from "../../../replay/targets/engine-target.js";
import { remember } from "../../../util/remember.js";
import { VllmBinaryTarget } from "./binary-target.js";
import { RenderServers } from "./render-servers.js";
import { createVllmServerTarget } from "./server-target.js";

/** Each request brings its template, so the targets of one binary can use the same servers. */
export function shareServers(jobs = FEW_JOBS): CreateEngineTarget {
  const byBinary = new Map<string, RenderServers>();
  return (request) => {
    const { location, label, options } = request;
    if (isAddress(location)) return createVllmServerTarget(request);
    const servers = remember(
      byBinary,
      location,
      () =>
        new RenderServers(location, jobs, ({ args }) =>
          options.onProgress?.(`Starting ${label} with ${args.join(" ")}`),
        ),
    );
    return { target: new VllmBinaryTarget(request, servers) };
  };
}
