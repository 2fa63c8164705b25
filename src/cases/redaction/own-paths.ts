// The paths that conform itself was given. They name nobody once they are masked, and must still lead to their files.
import { homedir } from "node:os";
import { basename } from "node:path";
import { escapeRegExp } from "../../util/text.js";
import { homeFolders } from "./secrets.js";

/** At the start of a word or a value, and followed by the rest of a path. */
const asPathStart = (folder: string): RegExp => new RegExp(String.raw`(?<=^|[\s=])${folder}(?=[\\/])`, "g");

const ANYONES_HOME = asPathStart(String.raw`(?:(?:/var)?/(?:home|Users)/[^\s/]+|[A-Z]:\\Users\\[^\\/]+)`);

/** A shared machine may keep homes anywhere, as in `/data/users/NAME`. */
function withoutNamedHome(text: string): string {
  const name = basename(homedir());
  const isNamed = name === process.env.USER && name !== "root";
  return isNamed ? text.replace(asPathStart(escapeRegExp(homedir())), "~") : text;
}

/** With `~` for the user's home folder, and `.` for a working folder that lies in another's. */
export function withPortableHome(text: string): string {
  const shortened = (inText: string, folder: string, short: string): string =>
    homeFolders(folder).length > 0 ? inText.replace(asPathStart(escapeRegExp(folder)), short) : inText;
  return shortened(shortened(withoutNamedHome(text), homedir(), "~"), process.cwd(), ".");
}

/** The same on every machine, so that a baseline can still find the column of a masked result. */
export const withoutHome = (label: string): string => withoutNamedHome(label).replace(ANYONES_HOME, "~");
