"""Answers the adapter's requests with SGLang's own chat route, so that the two can be compared.

Only the managers of a loaded model are mocks. This leans on private methods, which is why it is not the adapter.
"""

import asyncio
import json
import sys
from typing import Any
from unittest.mock import MagicMock

from sglang.srt.entrypoints.openai import serving_chat
from sglang.srt.entrypoints.openai.protocol import ChatCompletionRequest

Json = dict[str, Any]

serving_chat.get_serving = lambda: MagicMock(incremental_streaming_output=True, enable_cache_report=False)


def make_route(settings: Json) -> Any:
    route = object.__new__(serving_chat.OpenAIServingChat)
    route.tool_call_parser = settings["tool_parser"]
    route.reasoning_parser = settings.get("reasoning_parser")
    route.tokenizer_manager = MagicMock(tokenizer=None)
    route.template_manager = MagicMock(force_reasoning=settings["force_reasoning"])
    route.chat_encoding_spec = route._encoding_adapter = route._reasoning_detector = None
    route._get_reasoning_from_request = route._starts_in_inline_reasoning = lambda request: False
    route._should_return_input_ids = route._should_return_output_ids = lambda request: False
    return route


def generated(text: str, finish: Json | None) -> Json:
    counts = {"prompt_tokens": 1, "completion_tokens": 1}
    return {"text": text, "meta_info": {"id": "a", "finish_reason": finish, "weight_version": "1", **counts}}


async def stream(route: Any, chat: Any, chunks: list[str], finish: Json) -> list[Json]:
    state: tuple[Json, ...] = ({}, {}, {}, {})
    deltas = []
    for text, end in [*((chunk, None) for chunk in chunks), ("", finish)]:
        step = generated(text, end)
        events = route._generate_stream_content(
            step, 0, chat, 0, *state, None, end and end["type"], False, {}, {}, {}, finish_reason=end
        )
        deltas += [json.loads(event.removeprefix("data: "))["choices"][0]["delta"] async for event in events]
    return deltas


def answer(request: Json) -> Json:
    settings = request.get("settings")
    if not settings:
        return {"skip": "The request names no parser."}
    route = make_route(settings)
    chat = ChatCompletionRequest(messages=[{"role": "user", "content": "Hi"}], tools=request["tools"] or None)
    finish = {"type": "length" if request["cut_off"] else "stop"}
    if request["stream"]:
        return {"deltas": asyncio.run(stream(route, chat, request["chunks"], finish))}
    reply = route._build_chat_response(chat, [generated(request["output"], finish)], 0)
    return {"message": reply.choices[0].message.model_dump()}


for line in sys.stdin.buffer:
    asked = json.loads(line)
    print("\n" + json.dumps({"id": asked["id"], **answer(asked)}), flush=True)
