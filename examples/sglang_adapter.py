"""Lets conform test SGLang's reasoning and function-call parsers. `conform --sglang PYTHON` runs it.

It speaks the protocol of docs/reference/plug-ins.md. Each request also has `settings`, which name the parsers.
The parsers are called in the order in which SGLang's chat route calls them. No model is loaded.
"""

import json
import sys
from collections.abc import Iterator
from typing import Any

Json = dict[str, Any]

INSTALL = "Install SGLang 1.0.1 or later in that Python with: pip install --upgrade sglang"

try:
    from sglang import __version__
    from sglang.srt.entrypoints.openai.protocol import Tool
    from sglang.srt.function_call.function_call_parser import FunctionCallParser
    from sglang.srt.parser.reasoning_parser import ReasoningParser
except ImportError as error:
    sys.exit(f"ImportError: {error}. {INSTALL}")

if not hasattr(FunctionCallParser, "parse_stream_segments"):
    sys.exit(f"ImportError: this SGLang is too old. {INSTALL}")


class Reading:
    """One output on its way through the two parsers."""

    def __init__(self, request: Json) -> None:
        settings = request["settings"]
        tools = [Tool.model_validate(tool) for tool in request["tools"]]
        self.finish = {"type": "length" if request["cut_off"] else "stop"}
        self.calls = FunctionCallParser(tools, settings["tool_parser"])
        if settings["tool_choice"] == "none" and tools:
            self.calls = FunctionCallParser([], settings["tool_parser"])
        self.reasoning: ReasoningParser | None = None
        if settings.get("reasoning_parser"):
            self.reasoning = ReasoningParser(
                settings["reasoning_parser"],
                stream_reasoning=request["stream"],
                force_reasoning=settings["force_reasoning"],
                tool_call_parser_active=bool(self.calls.tools),
            )

    def whole(self, text: str) -> Json:
        thought, calls = None, []
        if self.reasoning:
            thought, text = self.reasoning.parse_non_stream(text)
        if self.calls.has_tool_call(text):
            try:
                text, calls = self.calls.parse_non_stream(text)
            except Exception as error:  # The server logs this, and answers with the text.
                print(error, file=sys.stderr)
            self.calls.raise_for_unparsed_call(self.finish)
        functions = [{"function": {"name": call.name, "arguments": call.parameters}} for call in calls]
        return {"reasoning_content": thought, "content": text, "tool_calls": functions}

    def deltas(self, chunks: list[str]) -> Iterator[Json]:
        for chunk in chunks:
            yield from self.step(chunk, is_last=False)
        # The end token is a step of its own, without text.
        yield from self.step("", is_last=True)
        yield from self.unsent_arguments()

    def step(self, text: str, is_last: bool) -> Iterator[Json]:
        if self.reasoning:
            parts = [self.reasoning.parse_stream_chunk(text)]
            if is_last:
                parts.append(self.reasoning.parse_stream_end())
            yield from ({"reasoning_content": thought} for thought, _ in parts if thought)
            text = "".join(rest or "" for _, rest in parts)
        finish = self.finish if is_last else None
        for content, calls in self.calls.parse_stream_segments(text, finished=is_last, finish_reason=finish):
            if content:
                yield {"content": content}
            yield from (call_delta(call.tool_index, call.name, call.parameters) for call in calls)

    def unsent_arguments(self) -> Iterator[Json]:
        """The server completes the last call, if its parser has read more than it has sent."""
        detector = self.calls.detector
        read, sent = detector.prev_tool_call_arr, detector.streamed_args_for_tool
        last = len(read) - 1
        if not 0 <= last < len(sent) or last in getattr(detector, "incomplete_tool_call_indices", ()):
            return
        arguments = read[last].get("arguments", {})
        text = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
        if text != sent[last] and text.startswith(sent[last]):
            yield call_delta(last, None, text.removeprefix(sent[last]))


def call_delta(index: int, name: str | None, arguments: str) -> Json:
    return {"tool_calls": [{"index": index, "function": {"name": name or None, "arguments": arguments}}]}


def answer(request: Json) -> Json:
    settings = request.get("settings")
    if not settings:
        return {"skip": "The request names no parser.", "version": __version__}
    wanted = {"tool_parser": FunctionCallParser.ToolCallParserEnum, "reasoning_parser": ReasoningParser.DetectorMap}
    for kind, known in wanted.items():
        if settings.get(kind) and settings[kind] not in known:
            return {"skip": f"This SGLang has no {kind.replace('_', ' ')} named {settings[kind]}."}
    try:
        reading = Reading(request)
    except Exception as error:
        return {"skip": f"SGLang's parsers cannot be set up for it without a server: {error}"}
    if settings["tool_choice"] == "required" and not reading.calls.owns_tool_format():
        return {"skip": "For this tool_choice, SGLang makes the model write JSON in place of its own format."}
    try:
        if request["stream"]:
            return {"deltas": list(reading.deltas(request["chunks"]))}
        return {"message": reading.whole("".join(request["chunks"]))}
    except Exception as error:
        return {"error": f"{type(error).__name__}: {error}"}


if __name__ == "__main__":
    for line in sys.stdin.buffer:
        asked = json.loads(line)
        print("\n" + json.dumps({"id": asked["id"], **answer(asked)}), flush=True)
