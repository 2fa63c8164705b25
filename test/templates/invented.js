// Templates of models that do not exist, in syntaxes that no built-in format has.

const JSON_VALUE = "(value if value is string else value | tojson)";
const eachArgument = (text) => `{% for key, value in call.function.arguments | items %}${text}{% endfor %}`;

/** `call` is Jinja for one call. `thinking` is `optional`, `always` or `hidden`, which opens a block that history never shows. */
export function inventedTemplate({ call, open = "", between = "", close = "", thinking }) {
  const opensThinking = thinking === "always" || thinking === "hidden";
  const thought = {
    optional: "{% if message.reasoning_content %}<muse>{{ message.reasoning_content }}</muse>{% endif %}",
    always: "<muse>{{ message.reasoning_content }}</muse>",
    hidden: "{# </muse> #}",
  };
  return [
    "{% if tools %}<|turn|>system:{{ tools | tojson }}<|done|>{% endif %}",
    "{% for message in messages %}<|turn|>{{ message.role }}:",
    `{% if message.role == 'assistant' %}${thought[thinking] ?? ""}{% endif %}`,
    "{{ message.content or '' }}",
    `{% if message.tool_calls %}${open}{% for call in message.tool_calls %}`,
    `${call}{% if not loop.last %}${between}{% endif %}`,
    `{% endfor %}${close}{% endif %}`,
    "<|done|>{% endfor %}",
    `{% if add_generation_prompt %}<|turn|>assistant:${opensThinking ? "<muse>" : ""}{% endif %}`,
  ].join("");
}

export const SHAPES = {
  "JSON in markers": {
    call: '<deed>{"tool": "{{ call.function.name }}", "with": {{ call.function.arguments | tojson }}}</deed>',
  },
  "tagged arguments": {
    open: "<deeds>",
    call: `<deed={{ call.function.name }}>${eachArgument(`<slot={{ key }}>{{ ${JSON_VALUE} }}</slot>`)}</deed>`,
    close: "</deeds>",
  },
  "a name and then JSON": {
    call: "<|deed|>{{ call.function.name }}<|with|>{{ call.function.arguments | tojson }}<|so|>",
  },
  "Python calls": {
    open: "<|deeds|>[",
    call: `{{ call.function.name }}(${eachArgument("{{ key }}={{ value | tojson }}{% if not loop.last %}, {% endif %}")})`,
    between: ", ",
    close: "]<|so|>",
  },
};

export const TAGGED = inventedTemplate(SHAPES["tagged arguments"]);
export const TAGGED_CALL = "<deeds><deed=next_train><slot=station>Leiden</slot></deed></deeds>";

export const HERMES_LIKE = inventedTemplate({
  call: '<tool_call>{"name": "{{ call.function.name }}", "arguments": {{ call.function.arguments | tojson }}}</tool_call>',
});
