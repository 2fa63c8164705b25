"""Lets conform test Mistral's own parser, from the mistral-common package. It runs offline.

    pip install -r examples/requirements.txt
    conform --grep mistral-nemo --parser-cmd "python examples/mistral_common_adapter.py"
"""

import json
import sys
from importlib.resources import files
from typing import Any

from mistral_common.experimental.tools import _decode_tool_calls, _split_content_and_tool_calls
from mistral_common.tokens.tokenizers.tekken import Tekkenizer

MARKER = "[TOOL_CALLS]"
TOKENIZER = Tekkenizer.from_file(str(files("mistral_common") / "data" / "tekken_240718.json"))
MARKER_ID = TOKENIZER.get_special_token(MARKER)


def tokens_of(output: str) -> list[int]:
    """The parser reads tokens. Only the first marker is the special token: any other is text in a string."""
    before, marker, after = output.partition(MARKER)
    tokens = TOKENIZER.encode(before, bos=False, eos=False)
    return [*tokens, MARKER_ID, *TOKENIZER.encode(after, bos=False, eos=False)] if marker else tokens


def answer(request: dict[str, Any]) -> dict[str, Any]:
    if request["format"] != "mistral-nemo":
        return {"skip": "mistral-common ships a tokenizer only for mistral-nemo."}
    # It has no streaming mode, so chunks are joined.
    content, blocks = _split_content_and_tool_calls(tokens_of("".join(request["chunks"])), MARKER_ID)
    try:
        calls = _decode_tool_calls(blocks, TOKENIZER)
    except ValueError as error:
        return {"error": str(error)}
    tool_calls = [call.model_dump(mode="json") for call in calls]
    return {"message": {"content": TOKENIZER.decode(content), "tool_calls": tool_calls}}


if __name__ == "__main__":
    for line in sys.stdin.buffer:
        asked = json.loads(line)
        print(json.dumps({"id": asked["id"], **answer(asked)}), flush=True)
