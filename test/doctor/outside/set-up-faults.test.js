import { expect, it } from "vitest";
import { checkFromOutside, startGateway } from "./support.js";

const HELLO = {
  choices: [{ message: { role: "assistant", content: "Hi" }, finish_reason: "stop" }],
  usage: { prompt_tokens: 9, completion_tokens: 1 },
};
const refusing = (status, message, refuses = () => true) =>
  startGateway("", {
    answer: (request) => (refuses(request) ? [status, { error: { message } }] : [200, HELLO]),
  });

it.each([
  [401, "No such key", /No such key.*CONFORM_API_KEY/s],
  [404, "No such model", /No such model.*--model/s],
  [400, "Invalid model name", /Invalid model name.*Check that this model is loaded/s],
  [500, "The backend is down", /The backend is down.*run this again/s],
])("gives no verdict on a server that answers every request with %i", async (status, message, next) => {
  await expect(checkFromOutside((await refusing(status, message)).url, "pi")).rejects.toThrow(next);
});

it.each([3, 80])("keeps the advice at the end of a server's error of %i sentences", async (count) => {
  const message = `${"This request was looked at closely, and it will not do as it stands. ".repeat(count)}Start the server with --allow-tools.`;
  const gateway = await refusing(400, message, ({ tools }) => tools);
  const { cause } = await checkFromOutside(gateway.url, "pi");
  expect(cause).toContain("Start the server with --allow-tools.");
  expect(cause.length).toBeLessThan(1000);
});
