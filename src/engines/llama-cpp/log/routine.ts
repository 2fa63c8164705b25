// llama-server logs some of its everyday work at the level of warnings.

const ROUTINE = [
  // The prompt cache. A line starts with the first twelve characters of the name of the function that wrote it.
  /^srv +(?:prompt_save|get_availabl|load|update|alloc): /,
  /prompt cache is enabled|to disable the prompt cache|^srv +load_model: for more info see/,
  // A slot's reuse of its last prompt.
  /context checkpoint|need to evaluate at least 1 token|n_past was set to|\| n_past = \d/,
  /clearing prompt with|purging slot|cancel task, id_task/,
  // Every start.
  /warming up the model|no implementations specified for speculative decoding/,
];
const TROUBLE = /\b(?:failed|error)\b/i;

export const isRoutine = (line: string): boolean =>
  ROUTINE.some((sign) => sign.test(line)) && !TROUBLE.test(line);

/** The same for two lines that differ only in a task's id, a count or a time. */
export const withoutNumbers = (line: string): string => line.replace(/ *\b(?:0x[\da-f]+|\d[\d.]*)/g, "#");
