import { render } from "preact";
import { App } from "./app.js";
import { about, watchEntries } from "./data/source.js";
import { Diagnosis, Unfinished } from "./doctor/diagnosis.js";

const root = document.body.appendChild(document.createElement("div"));
if (about.doctor || about.unfinished) document.title = "conform doctor";
if (about.doctor) render(<Diagnosis {...about.doctor} />, root);
else if (about.unfinished) render(<Unfinished {...about.unfinished} />, root);
else watchEntries((snapshot) => render(<App {...snapshot} />, root));
