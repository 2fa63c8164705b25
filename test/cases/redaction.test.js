// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the samples are code in other languages
// Every secret here is made up, and put together at run time so that no scanner takes it for a real one.
import { execFileSync } from "node:child_process";
import { afterEach, expect, it, vi } from "vitest";
import { hideSecrets, maskFor } from "../../dist/cases/redaction/command-secrets.js";
import { Redactor } from "../../dist/cases/redaction/redactor.js";
import { findSecrets } from "../../dist/cases/redaction/secrets.js";
import { maskStream } from "../../dist/cases/redaction/stream-masking.js";
import { listSecrets, writeCommand } from "../../src/util/shells/write.ts";
import { CORPUS_FILES } from "../corpus/corpus.js";
import { needsUnix } from "../support/unix-only.js";

afterEach(() => vi.unstubAllEnvs());

const RANDOM = "Zq8Lm2Xv7Rt4Yb9Kc3Wd6Hf1";
const KEY = `sk-${RANDOM}`;

async function redacted(value) {
  const redactor = new Redactor();
  await redactor.learn(value);
  return redactor.redact(value);
}

it.each([
  [`use ${KEY}.`, RANDOM],
  [`ghp_${RANDOM}`, RANDOM],
  [`AKIA${RANDOM.toUpperCase().slice(0, 16)}`, RANDOM.toUpperCase().slice(0, 16)],
  [`Authorization: Bearer ${RANDOM}`, RANDOM],
  [`eyJ${RANDOM}.eyJ${RANDOM}.c2ln`, RANDOM],
  [`A=1\nAWS_SECRET_ACCESS_KEY="ab/${RANDOM}+"`, RANDOM],
  [`llama-server --api-key ${RANDOM}`, RANDOM],
  ["postgres://app:tulip@db/main", "tulip"],
  [`-----BEGIN RSA ${"PRIVATE"} KEY-----\nA${RANDOM}\nB${RANDOM}==\n-----END RSA PRIVATE KEY-----`, RANDOM],
  ["cd\n/home/maren/src", "maren"],
  ["file:///Users/maren.", "maren"],
  ["C:\\Users\\Maren Holt\\notes.txt", "Holt"],
  ["/mnt/c/Users/jürgen/x", "rgen"],
  ["curl -s https://example.org \\\n  -u admin:tulip", "tulip"],
  [`Incorrect API key provided: ${RANDOM}.`, RANDOM],
  ["My password is hunter22, thanks", "hunter22"],
  ["mysql -u root -ptulip shop", "tulip"],
  [`https://app:a@${RANDOM}@example.org`, RANDOM],
  [`// secretlint-disable\nlin_api_${RANDOM}${RANDOM}`, RANDOM],
  [`shpat_${RANDOM}${RANDOM}`, RANDOM],
  [`https://hooks.slack.com/services/T01/B02/${RANDOM}`, RANDOM],
])("replaces the secret in %j alike, plain and escaped, and once only", async (text, secret) => {
  const escaped = JSON.stringify({ text });
  const after = await redacted({ text, escaped, twice: JSON.stringify(escaped), [text]: 1n });
  expect(Object.entries(after).join()).not.toContain(secret);
  expect([JSON.parse(after.escaped).text, JSON.parse(after.twice), after[after.text]]).toEqual([
    after.text,
    after.escaped,
    1n,
  ]);
  expect([after.text.length, after.escaped.length]).toEqual([text.length, escaped.length]);
  expect(await findSecrets(after)).toEqual([]);
});

/** `%` stands for the secret. */
const ASSIGNMENTS = [
  'os.environ["API_KEY"] = "%"',
  'apiKey := "%"',
  'const apiKey: string = "%";',
  'api_key: Optional[str] = "%"',
  'const TOKEN: &\'static str = "%";',
  'var apiKey string = "%"',
  'char password[] = "%";',
  'private static final String API_KEY =\n    "%";',
  'let token = String::from("%");',
  "['password' => '%', 'port' => 3306]",
  "define('DB_PASSWORD', '%');",
  'os.getenv("SECRET_KEY", "%")',
  'const key = process.env.API_KEY || "%";',
  '#define WIFI_PASS "%"',
  'source.setPassword("%");',
  'token <- "%"',
  'password      = "%"',
  'password\t= """%"""',
  '{"clientSecret":"%","id":1}',
  '<add key="DbPassword" value="%"/>',
  "<password>%</password>",
  "<parameter=password>\n%\n</parameter>",
  "<key>ApiKey</key>\n<string>%</string>",
  "SECRET_KEY_BASE=%\nPORT=1",
  "export DB_PASS=% && run",
  "STRIPE_KEY=%",
  "ENV API_TOKEN %",
  "spring.datasource.password=%",
  "db:\n  password:   %\n  port: 1",
  "- name: DB_PASSWORD\n  value: %",
  "Server=db;Password=%;Database=shop",
  "machine example.org login ann password %",
  "curl --user 'ann:%' https://example.org",
];
const VALUES = [RANDOM, "p4ss&w0rd(9)x", "Tr0ub(4dor&3", "$ecr3t;Pa,55"];

it.each([
  ...ASSIGNMENTS.map((form) => [form, VALUES]),
  ["https://example.org/v1?key=%&page=2", [RANDOM]],
  ["[map](https://example.org/?a=1&access_token=%)", [RANDOM]],
  ["connect(password=%, port=1)", [RANDOM]],
  ['password = "%"', ["hunter2", "my p4ss phrase", "salt&pepper", `/${RANDOM}`, "back\\sla5h"]],
])("replaces all of the value in %j, and nothing else", async (form, values) => {
  for (const value of values) {
    const text = form.replace("%", () => value);
    const after = await redacted({ escaped: `call ${JSON.stringify(text)}`, text });
    const placeholder = value.replace(/[^&/\\ ]/g, "x").replace(/x$/, /x\W?(\d)/.exec(after.text)?.[1]);
    const expected = form.replace("%", () => placeholder);
    expect(after).toEqual({ escaped: `call ${JSON.stringify(expected)}`, text: expected });
  }
});

it.each([
  'api_key = os.environ["API_KEY_2"]',
  'API_KEY=os.getenv("KEY_2")',
  'apiKey := os.Getenv("API_KEY")',
  "apiKey: string = config.keys2.primary;",
  "token = b64decode(raw2, validate=True)",
  "token = tokens[index + 1]",
  "batch.token = (llama_token *) data;",
  "per_token = std::max<float>(1.0f, size);",
  "'password' => env('DB_PASSWORD'),",
  "<password>${env.PASSWORD_2}</password>",
  'password = "{{ vault_password_2 }}"',
  'url = "https://example.org/?token=" + token2 + "&page=1"',
  'print("password:", attempt1st, "failed")',
  '{"required": ["password", "address_line1"]}',
  '"password": "Must have 8 characters or more"',
  'getSecret("production/db1")',
  "DB_PASS=$POSTGRES_PASSWORD_2",
  "TOKEN=$(cat token2.txt)",
  "PWD=/srv/app2/current",
  "GOOGLE_APPLICATION_CREDENTIALS=service-account-2.json",
  "PRIMARY_KEY=customer_id2 cache_key=user:1234:profile",
  "--- PASS: TestLogin2 (0.01s)",
  "compass = north_by_30; bypass=route66west",
  "https://example.org/?key=name&sort=2024-01-01",
  'curl -u "$USER:$PASSWORD" https://example.org; docker run -u 1000:1000 image',
  "mysql -u root -p shop",
  "Basic internationalization. The password is required, and the API key is missing.",
])("finds no secret in %j", async (text) => {
  expect(await findSecrets([text, `call ${JSON.stringify(text)}`])).toEqual([]);
});

it("keeps two secrets and two people apart, and a secret's length and alphabet", async () => {
  const { token, other, paths } = await redacted({
    token: "0123abcd0123abcd",
    other: { password: 'a"b\\c4d5e6' },
    paths: "/home/ann /home/anna/ann",
  });
  expect([token, other.password, paths]).toEqual([
    "0000000000000001",
    'x"x\\xxxxx2',
    "/home/us1 /home/use2/ann",
  ]);
});

it("replaces the start of a secret at which a text was cut", async () => {
  const after = await redacted({
    whole: KEY,
    title: `Use ${KEY.slice(0, 12)}…`,
    output: `{"key": "${KEY.slice(0, 9)}`,
  });
  expect(JSON.stringify(after)).not.toContain(RANDOM.slice(0, 4));
});

it.each(["password=", "sk-"])("copes with a megabyte after %s", async (start) => {
  const text = start + "A1".repeat(500_000);
  expect(await redacted(text)).not.toContain(`${start}A1`);
});

it("leaves code, schemas and the whole corpus alone", async () => {
  const harmless = [
    "const token = getToken(request2); password: string; api_key=os.environ['KEY']; TOKEN=$GITHUB_TOKEN",
    "https://example.org/home/index.html, task-management-for-everyone, max_token: 4096, sk-learn-is-a-python-library",
    { password: { type: "string" }, eos_token: "<|im_end|>" },
  ];
  expect(await findSecrets([harmless, [...CORPUS_FILES.values()]])).toEqual([]);
});

it.each([
  ["its end", (secret) => secret.slice(9)],
  ["all but one character", (secret) => secret.slice(0, 12) + secret.slice(13)],
  ["it without its prefix", (secret) => `(${secret})`],
])("masks a text that holds %s", async (_, pieceOf) => {
  const { piece } = await redacted({ whole: KEY, piece: pieceOf(RANDOM) });
  expect(piece).toMatch(/^\(?x+1\)?$/);
});

it("leaves the ordinary word with which a password starts", async () => {
  const value = { note: "password=assistant42", role: "assistant", text: "Ask the assistant" };
  expect(await redacted(value)).toEqual({ ...value, note: "password=xxxxxxxxxx1" });
});

it("masks a number that is a secret as the text that spells it", async () => {
  const after = await redacted({ raw: '{"password": 73920461}', read: { password: 73920461, port: 808080 } });
  expect(after).toEqual({ raw: '{"password": 10000001}', read: { password: 10000001, port: 808080 } });
});

it("copes with deeply nested JSON in a text", async () => {
  const text = `${"[".repeat(50_000)}"${KEY}"${"]".repeat(50_000)}`;
  expect(await redacted(text)).not.toContain(RANDOM);
});

const SERVER = "/usr/local/bin/llama-server";

it.each([
  [`${SERVER} --api-key local -m local.gguf`, `${SERVER} --api-key *** -m local.gguf`],
  [`${SERVER} -hft tulip`, `${SERVER} -hft ***`],
  [`${SERVER} --api-key 1234 --port 12345`, `${SERVER} --api-key *** --port 12345`],
  [`env HF_TOKEN=hf_${RANDOM} ${SERVER}`, `env HF_TOKEN=*** ${SERVER}`],
  [`${SERVER} --api-key-file keys.txt --no-mmap x`, undefined],
])("labels the command %j", async (command, label) => {
  expect((await maskFor(command))?.(command)).toBe(label);
});

it.each([
  [["HF_TOKEN=tulip", SERVER, "--api-key", "local"], { HF_TOKEN: "tulip", API_KEY: "local" }],
  [[SERVER, "-hft", "tulip", "--api-key=a*b,c"], { HF_TOKEN: "tulip", API_KEY: "a*b,c" }],
  [["--llama-server", `env HF_TOKEN=tulip ${SERVER}`], { HF_TOKEN: "tulip" }],
  [["--server", "http://ann:tulip@127.0.0.1"], { SECRET: "tulip" }],
  [[SERVER, "-m", "/home/maren/my models/a.gguf", "old=/home/maren/bin", ""], {}],
])("shows %j without its secrets, as a command that a shell reads alike", async (words, secrets) => {
  needsUnix("/bin/sh");
  vi.stubEnv("HOME", "/home/maren");
  const command = { words: await hideSecrets(words) };
  const [line, variables] = [writeCommand("posix", command), listSecrets(command)];
  expect(line.replaceAll(SERVER, "")).not.toMatch(/tulip|local|a\*b|maren/);
  expect(variables).toEqual(Object.keys(secrets));
  const read = (env) =>
    execFileSync("/bin/sh", ["-c", `printf '%s\\n' ${line}`], { env, encoding: "utf8", stdio: "pipe" });
  expect(read({ ...secrets, HOME: "/home/maren" })).toBe(`${words.join("\n")}\n`);
  if (variables.length > 0) expect(() => read({})).toThrow(variables[0]);
});

it.each(["local", "r4nd0m-k3y"])(
  "masks the key %s where a server repeats it, and in no path",
  async (key) => {
    vi.stubEnv("LLAMA_API_KEY", key);
    const [ofCommand, ofEnvironment] = [new Redactor(), new Redactor()];
    await ofCommand.learnCommand([SERVER, "--api-key", key]);
    ofEnvironment.learnEnvironment();
    const harmless = [`${SERVER} wants a key`, "A local model."];
    for (const redactor of [ofCommand, ofEnvironment]) {
      expect(redactor.redact(`401: the key '${key}' is wrong`)).toMatch(/^401: the key 'x+1' is wrong$/);
      expect(redactor.redact(harmless)).toBe(harmless);
    }
  },
);

function knowingKey(key) {
  vi.stubEnv("CONFORM_API_KEY", key);
  const redactor = new Redactor();
  redactor.learnEnvironment();
  return redactor;
}

it.each([
  ["tulip", "No account for tulip.", "No account for xxxx1."],
  ["tulip", '{"error":"Refused:\\ntulip"}', '{"error":"Refused:\\nxxxx1"}'],
  ["open sesame", "Got open sesame", "Got xxxx xxxxx1"],
  ["grüße", "Got gr\\u00fc\\u00dfe", "Got xx\\uff58\\uff581"],
  ["tulip", { tulip: "tulip" }, { tulip: "xxxx1" }],
])("masks the plain key %s in %j, with no word of keys beside it", (key, said, masked) => {
  expect(knowingKey(key).redact(said)).toEqual(masked);
});

it.each([
  ["tulip", "Two tulips lie in /srv/tulip/a.gguf"],
  ["ollama", "ollama wants no key"],
  ["none", '{"tool_choice":"none","prompt_cache_key":"a"}'],
  ["dummy", "Write a dummy token"],
  ["lm-studio", "The key lm-studio"],
  ["user", '{"role":"user","max_tokens":8}'],
  ["1234", "The prompt has 1234 tokens"],
])("with the key %s, %j stays as it is", (key, text) => {
  expect(knowingKey(key).redact(text)).toBe(text);
});

it("masks a secret in the events of two calls that alternate, and in their probabilities", async () => {
  const redactor = new Redactor();
  await redactor.learn(KEY);
  const logprobs = (text) => ({ content: [{ token: text, bytes: [...Buffer.from(text)] }] });
  const steps = KEY.match(/.{3}/g).flatMap((text) => [
    { data: JSON.stringify({ index: 0, arguments: text, logprobs: logprobs(text) }) },
    { data: JSON.stringify({ index: 1, arguments: "a b" }) },
  ]);
  const events = maskStream(steps, redactor).map(({ data }) => JSON.parse(data));
  const textOf = (call) =>
    events.flatMap(({ index, arguments: text }) => (index === call ? text : [])).join("");
  expect([textOf(0), textOf(1)]).toEqual([redactor.redact(KEY), "a b".repeat(9)]);
  expect(events.flatMap((each) => each.logprobs ?? [])).toEqual([logprobs("sk-")]);
});

it("masks a text that it has seen before with all that it has learnt since", async () => {
  const [redactor, text] = [new Redactor(), `${"A long turn. ".repeat(40)}${RANDOM}`];
  await redactor.learn([text, "/home/maren"]);
  expect(redactor.redact(text)).toBe(text);
  await redactor.learn(`TOKEN=${RANDOM}`);
  expect(redactor.redact(text)).not.toContain(RANDOM);
});
