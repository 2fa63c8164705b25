import { asString, type JsonObject } from "../model/json.js";

/** The template that a server renders with. Some models have a second one for requests with tools. */
export function templateInProps(props: JsonObject | undefined, withTools: boolean): string | undefined {
  return asString((withTools && props?.chat_template_tool_use) || props?.chat_template) || undefined;
}
