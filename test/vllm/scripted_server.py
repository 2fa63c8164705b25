"""`vllm launch render`, with vLLM's own /v1/chat/completions added. Only the engine core is a mock.

It needs no GPU, and "generates" the text in the request's `user` field, one token at a time.
"""

from collections.abc import AsyncIterator
from contextvars import ContextVar
from typing import Any
from unittest.mock import MagicMock

import fastapi
from vllm.entrypoints.cli.main import main
from vllm.entrypoints.launchers.render import app_state
from vllm.entrypoints.openai.chat_completion.api_router import router
from vllm.entrypoints.openai.chat_completion.serving import OpenAIServingChat
from vllm.entrypoints.openai.models.serving import OpenAIServingModels
from vllm.outputs import CompletionOutput, RequestOutput
from vllm.sampling_params import RequestOutputKind

# Requests overlap, and each has its own text.
script: ContextVar[str] = ContextVar("script")


class ScriptedChat(OpenAIServingChat):
    async def create_chat_completion(self, request: Any, raw_request: Any = None) -> Any:
        script.set(request.user)
        self.engine_client.generate = lambda prompt, params, *_, **__: self.say(script.get(), prompt, params)
        return await super().create_chat_completion(request, raw_request)

    async def say(self, text: str, prompt: Any, params: Any) -> AsyncIterator[RequestOutput]:
        tokenizer = self.renderer.tokenizer
        ids = tokenizer.encode(text, add_special_tokens=False)
        steps = [([each], tokenizer.decode([each])) for each in ids] + [([tokenizer.eos_token_id], "")]
        if params.output_kind != RequestOutputKind.DELTA:
            steps = [([*ids, tokenizer.eos_token_id], text)]
        for place, (step_ids, step_text) in enumerate(steps, 1):
            is_last = place == len(steps)
            output = CompletionOutput(0, step_text, step_ids, None, None, finish_reason="stop" if is_last else None)
            yield RequestOutput("id", prompt.get("prompt"), prompt["prompt_token_ids"], None, [output], is_last)


async def add_chat(_engine: None, state: Any, args: Any) -> None:
    renderer = state.online_renderer
    config = state.vllm_config
    engine = MagicMock(vllm_config=config, model_config=config.model_config, renderer=renderer.renderer, errored=False)
    state.openai_serving_chat = ScriptedChat(
        engine,
        OpenAIServingModels(engine, state.openai_serving_models.base_model_paths),
        "assistant",
        online_renderer=renderer,
        request_logger=None,
        chat_template=renderer.chat_template,
        chat_template_content_format="auto",
        enable_auto_tools=args.enable_auto_tool_choice,
        tool_parser=args.tool_call_parser,
    )


set_up_app = fastapi.FastAPI.setup


def set_up_with_chat(app: fastapi.FastAPI) -> None:
    set_up_app(app)
    app.include_router(router)


if __name__ == "__main__":
    fastapi.FastAPI.setup = set_up_with_chat
    app_state.init_endpoint_plugins_state = add_chat
    main()
