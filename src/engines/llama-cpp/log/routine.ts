// llama-server logs its everyday work on the prompt cache at the level of warnings.

/** A line starts with the last twelve characters of the name of the function that wrote it. */
const CACHE_FUNCTIONS = /^srv +(?:prompt_save|get_availabl\w*|load|update|alloc): +(?!.*\b(?:fail|error))/i;
const ROUTINE_WORDS =
  /context checkpoint \(|created context checkpoint|cancel task, id_task|need to evaluate at least 1 token|n_past was set to|\| n_past = \d|clearing prompt with|purging slot/;

export const isRoutine = (line: string): boolean =>
  CACHE_FUNCTIONS.test(line) || (ROUTINE_WORDS.test(line) && !/\bfailed\b/.test(line));

/** The same for two lines that differ only in a task's id, a count or a time. */
export const withoutNumbers = (line: string): string => line.replace(/ *\b(?:0x[\da-f]+|\d[\d.]*)/g, "#");
