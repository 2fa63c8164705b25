// Harmless text that brings a prompt or a description to the size of an agent's.

const SENTENCES = [
  "Keep each answer short, and give the outcome first.",
  "Leave files alone unless the task is about them.",
  "When something fails, report what the error said.",
  "Follow the style that the project already has.",
  "Do not guess at what a tool can tell you.",
  "Write paths in full, as they were given to you.",
  "Stop as soon as the task is done.",
];

/**
 * `lead`, followed by numbered notes until the text has about `size` characters. Each note names its `topic`,
 * so that the prompt audit cannot take one text for another.
 */
export function prose(topic: string, lead: string, size: number): string {
  let text = lead;
  for (let number = 1; ; number++) {
    const note = `\nNote ${number} on ${topic}, ${SENTENCES[number % SENTENCES.length]?.toLowerCase()}`;
    if (text.length + note.length > size) return text;
    text += note;
  }
}

export const instructions = (size: number): string =>
  prose("your work", "You help with a software project. Use the tools to read and change its files.", size);

export const surroundings = (size: number): string =>
  prose("this machine", "The project is in /project, on Linux.", size);
