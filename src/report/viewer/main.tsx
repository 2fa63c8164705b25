import { render } from "preact";
import { parseJson } from "../../model/json.js";
import type { Result } from "../../model/result.js";
import { App } from "./app.js";

const lines = document.getElementById("results")?.textContent?.split("\n") ?? [];
const results = lines.filter((line) => line.trim()).map((line) => parseJson(line) as unknown as Result);
render(<App results={results} />, document.body.appendChild(document.createElement("div")));
