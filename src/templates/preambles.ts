// Jinja that goes in front of a template, and hands it a request that it accepts. The template's own text stays whole.

export interface Preamble {
  name: string;
  /** As the end of a sentence. */
  does: string;
  text: string;
}

/**
 * A later instruction stays in its place: moved to the start, each new one would have the whole prompt processed again.
 * Only the content of the messages that are joined is touched, since llama-server watches how a template uses content.
 */
const joiningMessages = (alsoJoins: string): string => `{%- set conform = namespace(turns=[]) -%}
{%- for conform_turn in messages -%}
  {%- set conform_last = conform.turns[-1] if conform.turns else {'role': 'none'} -%}
  {%- set conform_instructs = conform_turn.role in ['system', 'developer'] -%}
  {%- if conform.turns and (conform_instructs${alsoJoins}) -%}
    {%- set conform_late = conform_instructs and conform_last.role != 'system' -%}
    {%- set conform_before = '\\n\\n<system-message>\\n' if conform_late else '\\n\\n' -%}
    {%- set conform_after = '\\n</system-message>' if conform_late else '' -%}
    {%- if conform_last.role == 'assistant' -%}
      {%- set conform_last = {'role': 'user', 'content': ''} -%}
    {%- else -%}
      {%- set conform.turns = conform.turns[:-1] -%}
    {%- endif -%}
    {%- set conform_first = conform_last.content or '' -%}
    {%- set conform_second = conform_turn.content or '' -%}
    {%- if conform_first is string and conform_second is string -%}
      {%- set conform_content = conform_first + conform_before + conform_second + conform_after -%}
    {%- else -%}
      {%- set conform_content = ([{'type': 'text', 'text': conform_first}] if conform_first is string else conform_first)
        + [{'type': 'text', 'text': conform_before}]
        + ([{'type': 'text', 'text': conform_second}] if conform_second is string else conform_second)
        + [{'type': 'text', 'text': conform_after}] -%}
    {%- endif -%}
    {%- if conform_last.role == 'tool' -%}
      {%- set conform.turns = conform.turns + [{'role': 'tool', 'content': conform_content,
        'tool_call_id': conform_last.tool_call_id or '', 'name': conform_last.name or ''}] -%}
    {%- else -%}
      {%- set conform.turns = conform.turns + [{'role': conform_last.role, 'content': conform_content}] -%}
    {%- endif -%}
  {%- elif conform_turn.role == 'developer' -%}
    {%- set conform.turns = [{'role': 'system', 'content': conform_turn.content}] -%}
  {%- else -%}
    {%- set conform.turns = conform.turns + [conform_turn] -%}
  {%- endif -%}
{%- endfor -%}
{%- set messages = conform.turns -%}`;

export const MERGE_SYSTEM: Preamble = {
  name: "merge-system",
  does: "joins each later system or developer message to the message before it",
  text: joiningMessages(""),
};

export const MERGE_TURNS: Preamble = {
  name: "merge-turns",
  does: "joins later system messages, and user messages that stand in a row, to the message before them",
  text: joiningMessages(" or (conform_turn.role == 'user' and conform_last.role == 'user')"),
};

const EFFORTS = ["minimal", "low", "medium", "high", "xhigh", "max"];

/** Turns each effort that the template does not name into the nearest one that it does. */
export function mapEffort(template: string): Preamble | undefined {
  const named = EFFORTS.filter((effort) => new RegExp(`['"]${effort}['"]`).test(template));
  if (named.length === 0 || !template.includes("reasoning_effort")) return undefined;
  const distance = (one: string, other: string) => Math.abs(EFFORTS.indexOf(one) - EFFORTS.indexOf(other));
  const pairs = EFFORTS.filter((effort) => !named.includes(effort)).map((effort) => {
    const [nearest] = named.toReversed().sort((a, b) => distance(a, effort) - distance(b, effort));
    return `'${effort}': '${nearest}'`;
  });
  return {
    name: "map-effort",
    does: `turns any reasoning effort into the nearest of ${named.join(", ")}`,
    text: `{%- set conform_efforts = {${pairs.join(", ")}} -%}
{%- if reasoning_effort is defined and reasoning_effort is string and reasoning_effort in conform_efforts -%}
  {%- set reasoning_effort = conform_efforts[reasoning_effort] -%}
{%- endif -%}`,
  };
}

/** Renderers drop the one line break after a comment, so white space at the template's start acts as it did. */
export function withPreambles(template: string, preambles: readonly Preamble[]): string {
  const headed = preambles.map(({ does, text }) => `{#- Added by conform doctor: it ${does}. -#}\n${text}\n`);
  return headed.length === 0
    ? template
    : `${headed.join("")}{#- The template as it was follows. #}\n${template}`;
}
