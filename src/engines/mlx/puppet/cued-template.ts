// What the puppet adds to a template. A request sets these variables in `chat_template_kwargs`.

export const CUES_VARIABLE = "puppet_cues";
export const SHOW_VARIABLE = "puppet_shows_prompt";
const SHOWN = "The prompt is: ";

/** Jinja drops the line break with which a template ends. */
const withoutLastBreak = (template: string): string => template.replace(/\r?\n$/, "");

export const followedByCues = (template: string): string =>
  `${withoutLastBreak(template)}{{ ${CUES_VARIABLE} }}`;

/** The server has no route that shows a prompt, but it repeats a template's error. The empty strings keep Jinja from trimming. */
export const showingPrompt = (template: string): string =>
  [
    `{% if ${SHOW_VARIABLE} %}{% set puppet_prompt %}{{ "" }}`,
    withoutLastBreak(template),
    `{{ "" }}{% endset %}{{ raise_exception("${SHOWN}" ~ puppet_prompt) }}{% endif %}{{ "" }}`,
    followedByCues(template),
  ].join("");

export const readShownPrompt = (error: string): string | undefined =>
  error.startsWith(SHOWN) ? error.slice(SHOWN.length) : undefined;
