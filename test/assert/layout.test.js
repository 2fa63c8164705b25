import { expect, it } from "vitest";
import { answer, judgeLast, system, user } from "./exchanges.js";

const template = "{% for message in messages[1:] | reverse %}{{ message.content }}{% endfor %}";
const messages = [system("Keep to the timetable."), user("One."), answer("Two."), user("Three.")];

it("renders the template once, to find the layout of a prompt that has lost something", () => {
  const { detail } = judgeLast({
    messages,
    template,
    prompt: "Three.Two.One.",
    request: { tools: undefined },
  });
  const { layout } = detail;
  expect(layout).toEqual([3, 2, 1]);
  expect(detail.layout).toBe(layout);
});

it("does not render it for a recorded prompt that is whole", () => {
  const prompt = messages.map(({ content }) => content).join("");
  expect(
    judgeLast({ messages, template, prompt, request: { tools: undefined } }).detail.layout,
  ).toBeUndefined();
});
