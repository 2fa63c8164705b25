// What the options of a run mean to each engine that runs a scripted case.
import { availableParallelism } from "node:os";
import type { Subject } from "../core/subject.js";

export interface RunOptions {
  stream?: boolean;
  cuts?: number;
  seed?: number;
  /** In seconds. */
  timeout?: number;
}

const DEFAULT_TIMEOUT_S = 60;

/** For an engine whose servers are large or slow to start, so that more of them gain little. */
export const FEW_JOBS = Math.min(availableParallelism(), 4);

/** The longest silence to wait through, before a server counts as hung. */
export const readTimeoutMs = ({ timeout = DEFAULT_TIMEOUT_S }: RunOptions): number => timeout * 1000;

export const shouldStream = ({ onlyUpTo }: Subject, { stream = true }: RunOptions): boolean =>
  stream && onlyUpTo !== "whole";
