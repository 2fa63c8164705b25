// `llama-conform/testing`: for an agent's own tests. Whatever is exported here keeps working in later releases.

export { type RecordOptions, record, type Traffic } from "../recorder/record.js";
export { type ConformMatchers, type ConformOptions, toConform } from "./matcher.js";
