// Requests of each API with work for every adapter, and with all that a careless rewrite loses.
import fc from "fast-check";

const NUMBERS = [
  "1.0",
  "-0",
  "1e3",
  "2.50",
  "0.1000000000000000055511151231257827",
  "12345678901234567890",
  "1E400",
];
const [THOUGHT, SERVER_ID] = ["A note will do.", "Zx81kq0PlM"];

export const firstReply = {
  content: "",
  reasoning: THOUGHT,
  calls: [{ id: SERVER_ID, name: "note", arguments: "{}" }],
  finishReason: "tool_calls",
};

/** A bare text, or a list of parts. */
const contents = fc.option(
  fc.array(fc.constantFrom("text", "marked", "image", "other"), { minLength: 1, maxLength: 3 }),
  { freq: 3 },
);
const messages = (...roles) =>
  fc.array(fc.record({ role: fc.constantFrom(...roles), parts: contents }), { maxLength: 4 });

export const recipes = fc.record({
  numbers: fc.shuffledSubarray(NUMBERS, { minLength: 2 }),
  keys: fc.shuffledSubarray(["b", "10", "2", "a", "0"], { minLength: 4 }),
  leading: messages("system", "developer"),
  opening: contents,
  result: contents,
  later: messages("system", "developer", "user"),
  last: contents,
});

/** Makes pieces that differ from one another, and notes the text of each that must arrive. */
class Pieces {
  fragments = [];
  #raw = [];
  #count = 0;

  constructor(recipe) {
    this.recipe = recipe;
  }

  text() {
    const text = `Text ${this.#count++}.`;
    this.fragments.push(text);
    return text;
  }

  medium(make) {
    const part = make(`QUJD${this.#count++}==`);
    this.fragments.push(JSON.stringify(part));
    return part;
  }

  mark() {
    const cache_control = { type: "ephemeral", ttl: `${this.#count++}m` };
    this.fragments.push(`"cache_control":${JSON.stringify(cache_control)}`);
    return { cache_control };
  }

  #number = (index) => this.recipe.numbers[index % this.recipe.numbers.length];

  /** Stands for JSON that no JavaScript value can give. */
  #standIn = (text) => `<raw ${this.#raw.push(text) - 1}>`;

  value() {
    const members = this.recipe.keys.map((key, index) => `"${key}":${this.#number(index)}`);
    const text = `{${members},"list":[${this.recipe.numbers}],"n":${this.#count++}}`;
    this.fragments.push(text);
    return this.#standIn(text);
  }

  number(name) {
    const digits = this.#number(this.#count++);
    this.fragments.push(`"${name}":${digits}`);
    return { [name]: this.#standIn(digits) };
  }

  /** A member that no API knows. */
  extra() {
    return { [`x_${this.#count++}`]: this.value() };
  }

  write(request) {
    return JSON.stringify(request).replace(/"<raw (\d+)>"/g, (_, index) => this.#raw[index]);
  }
}

function writeContent(pieces, parts, { textType = "text", image, other }) {
  if (!parts) return pieces.text();
  return parts.map((kind) => {
    if (kind === "image" || kind === "other") return pieces.medium(kind === "image" ? image : other);
    return { type: textType, text: pieces.text(), ...(kind === "marked" && pieces.mark()) };
  });
}

const FORMAT = { type: "object" };
const INPUT = { type: "string", description: "The tool's whole input, as plain text." };
const FREE_TEXT = {
  description: "",
  parameters: { type: "object", properties: { input: INPUT }, required: ["input"] },
};

/** Each gets `has`, which says what an adapter has done. */
const WRITERS = {
  chat: {
    say: (pieces, parts) => ({
      content: writeContent(pieces, parts, {
        image: (data) => ({ type: "image_url", image_url: { url: `data:image/png;base64,${data}` } }),
        other: (data) => ({ type: "input_audio", input_audio: { data, format: "wav" } }),
      }),
    }),
    round: (pieces, id, has, say) => [
      {
        role: "assistant",
        tool_calls: [
          { id, type: "function", function: { name: "note", arguments: "{}" }, ...pieces.extra() },
        ],
        ...(has.reasoning && { reasoning_content: THOUGHT }),
      },
      { role: "tool", tool_call_id: id, ...say(), ...pieces.extra() },
    ],
    tools: (pieces, parameters, has) => [
      { type: "function", function: { name: "note", parameters } },
      {
        ...pieces.mark(),
        ...(has.flatTools
          ? { type: "function", function: { name: "patch", ...FREE_TEXT } }
          : { type: "custom", custom: { name: "patch" } }),
      },
    ],
    format: { response_format: { type: "json_schema", json_schema: { schema: FORMAT } } },
  },
  messages: {
    own: (pieces) => ({ system: [{ type: "text", text: pieces.text(), ...pieces.mark() }] }),
    say: (pieces, parts) => ({
      content: writeContent(pieces, parts, {
        image: (data) => ({ type: "image", source: { type: "base64", media_type: "image/png", data } }),
        other: (data) => ({
          type: "document",
          source: { type: "base64", media_type: "application/pdf", data },
        }),
      }),
    }),
    round: (pieces, id, has, say) => [
      {
        role: "assistant",
        content: [
          { type: "thinking", thinking: has.reasoning ? THOUGHT : "", signature: pieces.text() },
          { type: "tool_use", id, name: "note", input: pieces.value(), ...pieces.mark() },
        ],
      },
      { role: "user", content: [{ type: "tool_result", tool_use_id: id, ...say(), ...pieces.mark() }] },
    ],
    tools: (pieces, input_schema, has) => [
      { name: "note", input_schema, ...pieces.mark() },
      ...(has.flatTools ? [] : [{ type: "web_search_20250305", name: "web_search" }]),
    ],
    format: { output_config: { format: { type: "json_schema", schema: FORMAT } } },
  },
  responses: {
    turnsField: "input",
    own: (pieces) => ({ instructions: pieces.text() }),
    say: (pieces, parts) => ({
      content: writeContent(pieces, parts, {
        textType: "input_text",
        image: (data) => ({ type: "input_image", image_url: `data:image/png;base64,${data}` }),
        other: (data) => ({ type: "input_file", file_data: data }),
      }),
    }),
    round: (pieces, call_id, has, say) => [
      {
        type: "reasoning",
        summary: [],
        encrypted_content: pieces.text(),
        ...(has.reasoning && { content: [{ type: "reasoning_text", text: THOUGHT }] }),
      },
      { type: "reasoning", summary: [], encrypted_content: pieces.text() },
      { type: "function_call", call_id, name: "note", arguments: "{}", ...pieces.extra() },
      { type: "function_call_output", call_id, output: say().content },
    ],
    tools: (pieces, parameters, has) => [
      { type: "function", name: "note", parameters },
      {
        type: has.flatTools ? "function" : "custom",
        ...pieces.mark(),
        name: "patch",
        ...(has.flatTools && { ...FREE_TEXT, strict: false }),
      },
    ],
    format: { text: { format: { type: "json_schema", name: "answer", schema: FORMAT } } },
  },
  ollama: {
    say: (pieces, parts) => ({
      content: pieces.text(),
      ...(parts?.includes("image") && { images: [pieces.medium((data) => data)] }),
    }),
    round: (pieces, id, has, say) => [
      {
        role: "assistant",
        tool_calls: [{ id, function: { name: "note", arguments: pieces.value() } }],
        ...(has.reasoning && { thinking: THOUGHT }),
      },
      { role: "tool", tool_call_id: id, ...say() },
    ],
    tools: (_, parameters) => [{ type: "function", function: { name: "note", parameters } }],
    format: { format: FORMAT },
  },
};

/** The request as a client sends it, or as `adapter` must leave it. */
export function writeRequest(api, recipe, { adapter, untilFirstReply, withoutTools } = {}) {
  const { turnsField = "messages", own, say, round, tools, format } = WRITERS[api];
  const pieces = new Pieces(recipe);
  const has = { reasoning: adapter === "keep-reasoning", flatTools: adapter === "flatten-tools" };
  const message = ({ role, parts }) => ({
    role,
    ...say(pieces, parts),
    ...(role === "user" && pieces.extra()),
  });

  const instructions = own?.(pieces);
  const opening = [...recipe.leading, { role: "user", parts: recipe.opening }].map(message);
  const id = adapter === "keep-call-ids" ? SERVER_ID : "mine";
  const rest = [
    ...round(pieces, id, has, () => say(pieces, recipe.result)),
    ...[...recipe.later, { role: "system", parts: recipe.last }].map(message),
  ];
  const size = { type: "number", ...pieces.number("minimum"), default: pieces.value() };
  const title = { type: "string", ...(adapter !== "relax-schemas" && { maxLength: 9 }) };
  const keyword = adapter === "rename-parameters" ? "description_" : "description";
  const properties = { size, [keyword]: { type: "number", ...pieces.number("maximum") }, title };
  const declared = tools(pieces, { type: "object", properties, required: [keyword] }, has);
  const text = pieces.write({
    model: "m",
    ...pieces.number("temperature"),
    ...instructions,
    [turnsField]: untilFirstReply ? opening : [...opening, ...rest],
    ...(!withoutTools && { tools: declared }),
    ...(adapter !== "tools-before-format" && format),
    logit_bias: pieces.value(),
  });
  return { text, fragments: pieces.fragments };
}
