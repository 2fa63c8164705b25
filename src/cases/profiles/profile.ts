// A profile says how one agent words its requests. Its roles, fields, names and sizes are the agent's, and its prose is ours.
import type { Client } from "../../core/clients.js";
import type { Api } from "../../core/request.js";
import type { Json, JsonObject } from "../../util/json.js";

export interface Call {
  name: string;
  arguments: JsonObject;
}

export interface AnsweredCall extends Call {
  id: string;
  result: string;
}

/** An earlier turn of the model's, with the results of its calls. */
export interface Step {
  reasoning?: string;
  calls: AnsweredCall[];
  /** A PNG file in base64, which the last call returned. */
  image?: string;
}

export interface Profile {
  client: Client;
  title: string;
  /** The release whose requests this follows. */
  version: string;
  api: Api;
  /** The agent refuses to start on a server that it sees to have fewer tokens of context. */
  leastContext?: number;
  /** All of a request but its turns. */
  fields: JsonObject;
  /** The call with which the agent's model reads a file. */
  read(path: string): Call;
  /** The call with which it replaces text in a file. */
  edit(path: string, before: string, after: string): Call;
  /** The call with which it looks at an image, if that is another. */
  view?(path: string): Call;
  /** The turns of a first request. */
  opening(task: string): Json[];
  step(step: Step): Json[];
  /** The turns that are left once the agent has replaced its history by a summary. */
  compacted?(task: string, summary: string): Json[];
  /** The scenarios that this agent never brings about. */
  leavesOut?: ("thinking-sent-back" | "image-in-result")[];
  /** A whole request that asks for the conversation's title. */
  titleRequest?(task: string): JsonObject;
}

export const imageUrl = (base64: string): string => `data:image/png;base64,${base64}`;
