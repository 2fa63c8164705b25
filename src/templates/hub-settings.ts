// The user's Hugging Face settings, in the places where its own tools keep them.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { readTextFile } from "../util/text-file.js";

const isOn = (value = ""): boolean => ["1", "ON", "YES", "TRUE"].includes(value.toUpperCase());

export const cacheHome = (): string => process.env.XDG_CACHE_HOME || join(homedir(), ".cache");

const hubHome = (): string => process.env.HF_HOME || join(cacheHome(), "huggingface");

/** Where llama-server and Hugging Face's own tools keep what they download. */
export function hubCacheFolder(): string {
  const { LLAMA_CACHE, HF_HUB_CACHE, HUGGINGFACE_HUB_CACHE } = process.env;
  return LLAMA_CACHE || HF_HUB_CACHE || HUGGINGFACE_HUB_CACHE || join(hubHome(), "hub");
}

export const hubAddress = (): string =>
  (process.env.HF_ENDPOINT || "https://huggingface.co").replace(/\/$/, "");

export const hubHeaders = (token = hubToken()): Record<string, string> =>
  token ? { authorization: `Bearer ${token}` } : {};

/** The variable that forbids downloads, if one does. */
export function offlineVariable(): string | undefined {
  const name = process.env.HF_HUB_OFFLINE ? "HF_HUB_OFFLINE" : "TRANSFORMERS_OFFLINE";
  return isOn(process.env[name]) ? name : undefined;
}

/** What `hf auth login` saved. */
function savedToken(): string | undefined {
  const given = process.env.HF_TOKEN_PATH || join(hubHome(), "token");
  const path = given.replace(/^~(?=[/\\])/, homedir);
  return existsSync(path) ? readTextFile(path) : undefined;
}

export function hubToken(): string | undefined {
  const { HF_TOKEN, HUGGING_FACE_HUB_TOKEN, HF_HUB_DISABLE_IMPLICIT_TOKEN } = process.env;
  const given = HF_TOKEN || HUGGING_FACE_HUB_TOKEN;
  const token = given || (isOn(HF_HUB_DISABLE_IMPLICIT_TOKEN) ? undefined : savedToken());
  // A line break would make fetch fail, with the token in its message.
  return token?.replace(/\s/g, "") || undefined;
}
