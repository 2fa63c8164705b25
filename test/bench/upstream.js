// A server that answers at once, so that a proxy's own cost shows. It prints its port.
// Its arguments, both optional, are the content of its whole replies and its template.
import { createServer } from "node:http";

const EVENTS = 200;
const envelope = { created: 1, id: "chatcmpl-0123456789abcdefghijklmnopqrstuv", model: "bench" };
const event = (delta, finish_reason = null) =>
  `data: ${JSON.stringify({ choices: [{ finish_reason, index: 0, delta }], ...envelope, object: "chat.completion.chunk" })}\n\n`;
const events = [
  event({ role: "assistant", content: null }),
  ...Array.from({ length: EVENTS - 3 }, (_, index) => event({ content: ` word${index}` })),
  event({}, "stop"),
  "data: [DONE]\n\n",
];
const [content = "That is done. ".repeat(30), template = "{{ messages }} <tool_call>\n".repeat(300)] =
  process.argv.slice(2);
const message = { role: "assistant", content };
const whole = JSON.stringify({ choices: [{ finish_reason: "stop", index: 0, message }], ...envelope });
const props = JSON.stringify({
  chat_template: template,
  build_info: "bench",
});

function render({ tools, messages }) {
  const turns = messages.map(({ role, content }) => `<|im_start|>${role}\n${content}<|im_end|>\n`);
  return JSON.stringify({
    prompt: `${JSON.stringify(tools ?? [])}\n${turns.join("")}<|im_start|>assistant\n`,
  });
}

/** `together` writes all events at once, `apart` sends each on its own, and `paced` pauses after the first, as a model does. */
function stream(response, mode, from = 0) {
  for (let index = from; index < events.length; index++) {
    response.write(events[index]);
    if (mode === "apart") return setImmediate(stream, response, mode, index + 1);
    if (mode === "paced") return setTimeout(stream, 5, response, "together", index + 1);
  }
  response.end();
}

const server = createServer({ keepAliveTimeout: 120_000 }, (request, response) => {
  const parts = [];
  request.on("data", (chunk) => parts.push(chunk));
  request.on("end", () => {
    const mode = request.headers["x-stream"];
    response.setHeader("content-type", mode ? "text/event-stream" : "application/json");
    if (mode) stream(response, mode);
    else if (request.url.startsWith("/apply-template"))
      response.end(render(JSON.parse(Buffer.concat(parts))));
    else response.end(request.url.startsWith("/props") ? props : whole);
  });
});
server.listen(0, "127.0.0.1", () => console.log(`port ${server.address().port}`));
