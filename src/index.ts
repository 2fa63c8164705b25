// The library API. Whatever is exported here keeps working in later releases, so the list is short.
export { loadCase } from "./cases/load.js";
export { builtinFormats } from "./formats/builtin.js";
export type { Format, ParseContext } from "./formats/format.js";
export { createParser, type Parser, parseOutput } from "./formats/parser.js";
export { ConformError } from "./model/errors.js";
export type { Exchange } from "./model/exchange.js";
export type { ParseEvent, Reading, Span } from "./model/reading.js";
export { type AssistantMessage, type Reply, type ToolCall, toMessage } from "./model/reply.js";
export type { Tool } from "./model/request.js";
export type { Difference, Finding, Layer, Result, Status } from "./model/result.js";
export { readRecording } from "./recorder/recording/reader.js";
export type { FormatDeclaration } from "./formats/declared-format.js";
export type { ParseRequest } from "./replay/plugins/protocol.js";
