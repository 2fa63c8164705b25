// What passes between the forwarding thread and the main one. A ticket names an exchange before it has a number.

import type { WireExchange } from "../../core/exchange.js";
import type { StorableEvidence } from "../../traffic/recording/writer.js";
import type { WireMessage } from "../../util/wire.js";
import type { Plan } from "../adapters/planner.js";
import type { RepairSettings, Verdict } from "../rewriting/edits.js";
import type { PassedExchange } from "./sinks.js";

export interface ListenOptions {
  host: string;
  port: number;
  /** On loopback: the names that clients may use beside this machine's own. */
  allowedHosts: string[];
}

export interface Settings {
  upstream: string;
  /** Without one, nothing is written. */
  folder?: string;
  maxBytes?: number;
  /** The main thread gets each exchange once it is complete. */
  passesExchanges: boolean;
  retriesEmpty: boolean;
  unstream: boolean;
  repair?: RepairSettings;
  /** The engine whose fields for --ask-raw each request gets. */
  askRawOf?: string;
  /** Each request waits for the main thread, which has the adapters. */
  adapts: boolean;
  declaredFormats?: object[];
}

export type Order =
  | { type: "record"; settings: Settings }
  /** While a server swaps models, each request waits to be admitted. */
  | { type: "gate"; closed: boolean }
  | { type: "admit"; ticket: number }
  | { type: "evidence"; ticket: number; evidence: StorableEvidence; verdict?: Verdict }
  | { type: "plan"; id: number; plan?: Plan }
  /** Ends the exchanges under way as `interrupted`, and stops listening. Those that may have broken are first read on. */
  | { type: "interrupt"; serverDied: boolean }
  | { type: "close" };

/** The answer to the thread's start, and to `record`, `interrupt` and `close`. */
export interface Answer {
  type: "answer";
  port?: number;
  file?: string;
  recorded?: number;
  refusal?: string;
}

export type Notice =
  | Answer
  | { type: "passed"; exchange: PassedExchange }
  | { type: "warning"; message: string }
  | { type: "plan"; id: number; path: string; request: WireMessage }
  | { type: "began"; ticket: number; at: number; path: string; request: WireMessage; waits: boolean }
  | { type: "answered" | "dropped"; ticket: number }
  | { type: "ended"; ticket: number; number: number; exchange: Omit<WireExchange, "request"> };
