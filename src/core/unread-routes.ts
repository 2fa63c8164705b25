// Routes that ask a model for text, in an API that conform does not read.
import { clip, plural } from "../util/text.js";

const SHOWN_ROUTES = 5;

const OTHER_MODEL_ROUTES = [
  // Plain completion, on Ollama, llama-server, TGI and OpenAI's older API.
  /\/(?:generate(?:_stream)?|completions?|infill|v1\/complete)\/?$/,
  // Bedrock, Cohere and Gemini.
  /\/(?:converse(?:-stream)?|model\/.+\/invoke(?:-with-response-stream)?)\/?$/,
  /\/v[12]\/chat\/?$/,
  /:(?:streamG|g)enerateContent$/,
];

/** Gateways put these routes of our APIs under a prefix of their own, such as `/openai`. Only a body tells for sure. */
export const PREFIXED_ROUTE = /\/(messages|responses)\/?$/;

/** For a path that no API of ours has. */
export const isOtherModelRoute = (path: string): boolean =>
  OTHER_MODEL_ROUTES.some((route) => route.test(path));

/** `paths` has one entry for each request. */
export function countByRoute(paths: readonly string[]): string {
  const routes = [...new Set(paths)];
  const counted = routes.slice(0, SHOWN_ROUTES).map((route) => {
    const count = paths.filter((path) => path === route).length;
    return `${plural(count, "request")} to ${clip(route, 100)}`;
  });
  const more = routes.length > SHOWN_ROUTES ? ", and more" : "";
  return counted.join(", ") + more;
}

export const describeUnread = (file: string, paths: readonly string[]): string =>
  `${file}: did not read model traffic in an API that conform does not know: ${countByRoute(paths)}`;
