// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the samples are code in other languages
// Every secret here is made up, and put together at run time so that no scanner takes it for a real one.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { Redactor } from "../../src/cases/redaction/redactor.ts";
import { findSecrets } from "../../src/cases/redaction/secrets.ts";
import { CORPUS_FILES } from "../corpus/corpus.js";
import { brief, cleanUp, conform, results, scratch } from "../support/cli.js";
import { har } from "../support/har.js";
import { build } from "../support/needs.js";
import { TEST_TEMPLATE } from "../support/scripted-model.js";
import { describeWith } from "../support/suite.js";
import { completion, NOTE_REQUEST, noteCall } from "../support/traffic.js";
import { allIn, on, tool } from "./support.js";

afterAll(cleanUp);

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
    const standIn = /x{5,}\d/.exec(after.text)?.[0] ?? "a stand-in";
    const expected = form.replace("%", standIn);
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
    "xxxxxxxxx2",
    "/home/user /home/user2/ann",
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

it("warns on promote without showing the secret, and replaces it on request", async () => {
  const messages = [
    { role: "user", content: `In /home/maren/app, after some more words that fill the title: ${KEY}` },
  ];
  const cwd = scratch({ "traffic.har": har({ messages, reply: completion({ content: `I used ${KEY}` }) }) });
  const warned = await conform(["promote", "traffic.har", "--out", "plain"], { cwd });
  expect(warned.stderr).toMatch(
    /--redact replaces them.*a home folder.*an API key \(sk-…\) in request.messages\[0\].content/s,
  );
  expect(warned.stderr).not.toContain(RANDOM.slice(0, 4));
  expect(allIn(join(cwd, "plain"))).toContain(KEY);
  expect((await conform(["promote", "traffic.har", "--out", "safe", "--redact"], { cwd })).code).toBe(0);
  expect(allIn(join(cwd, "safe"))).not.toMatch(new RegExp(`${RANDOM.slice(0, 4)}|maren`));
});

const leaky = (text, request = NOTE_REQUEST) => ({
  "own.jinja": TEST_TEMPLATE,
  "case.json": {
    version: 1,
    format: "qwen3-coder",
    template: "own.jinja",
    request: { ...request, messages: [{ role: "user", content: `Post ${text}` }] },
    output: noteCall(text),
    expect: { tool_calls: [{ name: "post_note", arguments: { text } }] },
  },
});

it("refuses a redaction that would change the verdict", async () => {
  const tools = [tool("post_note", { text: { type: "string", pattern: "^sk-Z" } })];
  const run = await conform(["export", "case.json", "--redact"], { cwd: scratch(leaky(KEY, { tools })) });
  expect(run).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/would change the verdict.*must match pattern/),
  });
});

describeWith([build(9222)], "a redacted bundle", () => {
  it("holds no secret in any file, replaces a plain one, and fails as the case did", async () => {
    const cwd = scratch(leaky(`  ${KEY} in /home/maren/app`));
    const flags = ["export", "case.json", ...on(9222), "--cuts", "0", "--out", "out"];
    expect((await conform(flags, { cwd })).stderr).toContain("an API key");
    expect((await conform([...flags, "--redact"], { cwd })).code).toBe(0);
    expect(allIn(join(cwd, "out"))).not.toMatch(new RegExp(`${RANDOM.slice(0, 6)}|maren|${cwd}`));
    expect(JSON.parse(readFileSync(join(cwd, "out/actual.json"), "utf8")).status).toBe("fail");
    const [before, after] = (
      await results(["case.json", "out/case.yaml", ...on(9222), "--cuts", "0"], { cwd })
    ).results.map(brief);
    expect([before[0], after]).toEqual(["arguments-altered:server", before]);
  });
});
