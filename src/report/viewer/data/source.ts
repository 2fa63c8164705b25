// Where the page gets its results: from its own elements, or from `conform view`.
import type { Detail } from "../../../core/detail.js";
import { parseJson } from "../../../util/json.js";
import { nameColumns } from "../../column-names.js";
import type { About } from "../../page/about.js";
import { type Block, textIn } from "../../page/block.js";
import type { Entry, PageResult, Place } from "../../page/entry.js";

const CACHED_BLOCKS = 8;

/** `lost` means that `conform view` has stopped. */
export type Feed = "static" | "following" | "lost";

export interface Snapshot {
  entries: Entry[];
  feed: Feed;
}

const dataOf = <T>(kind: string): T[] =>
  [...document.querySelectorAll(`script[data-holds=${kind}]`)].flatMap(({ textContent }) =>
    JSON.parse(textContent ?? "[]"),
  );

const served = "live" in document.body.dataset;
const blocks = new Map<number, Promise<Block>>();

export const [about = { columns: [] }] = dataOf<About>("about");
export const columnNames = nameColumns(about.columns);
export const targetName = (label: string): string => columnNames.get(label) ?? label;

/** Calls `show` with all entries, and again whenever there are more. */
export function watchEntries(show: (snapshot: Snapshot) => void): void {
  if (served) watchFeed(show);
  else show({ entries: dataOf<Entry>("entries"), feed: "static" });
}

function watchFeed(show: (snapshot: Snapshot) => void): void {
  let snapshot: Snapshot | undefined;
  let run: string | undefined;
  let answered = false;
  const update = (feed: Feed, added: Entry[] = []): void => {
    if (snapshot?.feed === feed && added.length === 0) return;
    const entries = snapshot?.entries ?? [];
    snapshot = { feed, entries: added.length > 0 ? entries.concat(added) : entries };
    show(snapshot);
  };
  const source = new EventSource("entries");
  source.onmessage = ({ data }) => {
    const news: { run: string; following: boolean; entries: Entry[] } = JSON.parse(data);
    if ((run ?? news.run) !== news.run) return location.reload();
    [run, answered] = [news.run, true];
    update(news.following ? "following" : "static", news.entries);
  };
  // The end of each answer counts as an error too.
  source.onerror = () => {
    if (!answered) update("lost");
    answered = false;
  };
}

async function packedBlock(id: number): Promise<Blob> {
  if (served) return (await fetch(`blocks/${id}`)).blob();
  const binary = atob(document.getElementById(`block-${id}`)?.textContent ?? "");
  return new Blob([new Uint8Array(binary.length).map((_, index) => binary.charCodeAt(index))]);
}

async function readBlock(id: number): Promise<Block> {
  return new Response((await packedBlock(id)).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

function block(id: number): Promise<Block> {
  const found = blocks.get(id) ?? readBlock(id);
  blocks.delete(id);
  blocks.set(id, found);
  found.catch(() => blocks.delete(id));
  for (const oldest of blocks.keys()) if (blocks.size > CACHED_BLOCKS) blocks.delete(oldest);
  return found;
}

async function load<T>([id, index]: Place): Promise<T> {
  const cached = block(id);
  let text = textIn(await cached, index);
  if (text === undefined) {
    // A served block may have grown since it was read.
    if (blocks.get(id) === cached) blocks.delete(id);
    text = textIn(await block(id), index);
  }
  return parseJson(text ?? "") as T;
}

export const loadResult = async ({ result }: Entry) => result && load<PageResult>(result);
export const loadDetail = async ({ detail }: Entry) =>
  Array.isArray(detail) ? load<Detail>(detail) : undefined;
