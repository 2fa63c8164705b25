// What the writer and the reader of a recording agree on. It is apart from the schemas, which are slow to load.
import { extname } from "node:path";

export const RECORDING_VERSION = 1;
export const RECORDING_EXTENSION = ".jsonl";
/** Evidence names only one of this many latest `server` records. */
export const MAX_SERVERS = 256;

export const isRecordingFile = (path: string): boolean => extname(path).toLowerCase() === RECORDING_EXTENSION;
