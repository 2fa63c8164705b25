import { HERMES_LIKE } from "../templates/invented.js";

/** Its line 4 shows a tool's parameter only where the condition holds. */
export const hidingTemplate = (condition) =>
  HERMES_LIKE.replace("{{ tools | tojson }}", () =>
    [
      "{%- for tool in tools -%}",
      "{{ tool.function.name }} ({{ tool.function.description }}) parameters:{properties:{",
      "{%- for key, value in tool.function.parameters.properties | items -%}",
      `{%- if ${condition} -%}`,
      "{{ key }}:{{ value | tojson }},",
      "{%- endif -%}{%- endfor -%} }}{%- endfor -%}",
    ].join("\n"),
  );
