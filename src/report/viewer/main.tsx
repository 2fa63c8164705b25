import { render } from "preact";
import { App } from "./app.js";
import { watchEntries } from "./data/source.js";

const root = document.body.appendChild(document.createElement("div"));
watchEntries((snapshot) => render(<App {...snapshot} />, root));
