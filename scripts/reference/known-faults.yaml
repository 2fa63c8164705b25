# What each case in cases/faults shows, by engine. Only a fault that the engine does not recognise has its goneBy here.
llama.cpp:
  heading: llama.cpp
  introduction: '"First bad" is the build from which the fault shows, among 6402, 6441, 8224, 8606, 9222 and
    9749. A `?` means that no older one passes the case, so the fault may be older. "Gone by" is empty if
    build 9749 still has the fault.'
  faults:
    call-in-unclosed-think:
      fault: A call in a think block that never closes stays in `reasoning_content`, in `deepseek-v3.1`,
        `deepseek-dsml` and `qwen3-coder`.
      firstBad: "8606"
    leading-space-lost:
      fault: A Qwen3-Coder value loses one leading space or line break. This also happens in `glm`, `minimax-m2` and
        `deepseek-dsml`.
      firstBad: "8606"
    end-token-fails-call:
      fault: DeepSeek R1's end token reaches the parser, so a call gives HTTP 500. This also happens with Command R+
        and Functionary 3.1.
      firstBad: "8606"
    end-token-in-answer:
      fault: A DeepSeek R1 answer ends in the model's end token.
      firstBad: "8606"
    granite-call-in-content:
      fault: A Granite call stays in the content.
      firstBad: "8606"
    granite-response-wrapper:
      fault: Granite's `<response>` tag stays in the content.
      firstBad: "8606"
    brace-in-answer:
      fault: A `{` in a Llama 3 answer gives HTTP 500.
      firstBad: "8606"
    second-call-aborts:
      fault: A second `>>>` in Functionary's output crashes the server. On 9749 it gives HTTP 500.
      firstBad: "8606"
    text-before-call-aborts:
      fault: A Functionary call that follows a message to `all` fails in the same way.
      firstBad: 6402?
    bracket-in-answer:
      fault: A `[` in an LFM answer gives HTTP 500.
      firstBad: 9222?
    tool-result-refused:
      fault: A DeepSeek V3.2 request that ends in a tool result gives HTTP 400. On 9749 it gives HTTP 500.
      firstBad: 9222?
    python-tag-in-content:
      fault: Llama 3's `<|python_tag|>` stays in the content.
      firstBad: 6402?
    second-invoke-refused:
      fault: The grammar does not let MiniMax M2 write a second call in its block.
      firstBad: "8606"
    args-before-call-id:
      fault: The grammar makes Mistral Small 3.2 write `[ARGS]` before `[CALL_ID]`, and again after it.
      firstBad: 6402?
    draft-ends-turn:
      fault: A call's opener inside DeepSeek V3.2's thinking starts the grammar, so the thinking cannot go on.
      firstBad: "9749"
    distilled-call-in-content:
      fault: A call of DeepSeek R1 Distill Llama stays in the content.
      firstBad: "8606"
    number-forced-to-string:
      fault: The grammar makes DeepSeek V4 mark every value as a string.
      firstBad: 6402?
    python-false-kept:
      fault: LFM's `False` reaches the arguments as it is, which is not JSON.
      firstBad: 9222?
    line-break-unescaped:
      fault: A line break in an LFM string reaches the arguments without its escape.
      firstBad: 9749?
    escape-kept:
      fault: An LFM2 string keeps the backslashes of its escapes.
      firstBad: 8606?
    trailing-space-lost:
      fault: An LFM2 string loses a space at its end.
      firstBad: 8606?
    minimax-m3-call-fails:
      fault: MiniMax M3's format is not known, so a call gives HTTP 500 or is refused by the grammar.
      firstBad: 8606?
    minicpm-call-lost:
      fault: A MiniCPM5 call is not read as a call.
      firstBad: 8606?
    laguna-thinking-in-content:
      fault: Laguna XS's thinking stays in the content.
      firstBad: 6402?
    prompt-in-reasoning:
      fault: Apriel 1.6's reasoning starts with the last words of the prompt.
      firstBad: 6402?
    apriel-stream-fails:
      fault: An Apriel 1.5 stream ends in an error if its markers arrive one character at a time.
      firstBad: 8606?
    call-id-forced:
      fault: The grammar allows Solar only the call id `call00001`.
      firstBad: "8606"
    solar-marker-in-answer:
      fault: Solar's `<|content|>` stays in the content.
      firstBad: "8606"
    jinja-list-as-key:
      fault: A union type gives HTTP 400 with the templates of Hermes 2 Pro, Hermes 3 and Command R+. The template
        may be to blame.
      firstBad: 6402?
    jinja-untyped-parameter:
      fault: A parameter without a `type` gives an error with the templates of Seed-OSS and GigaChat. The template
        may be to blame.
      firstBad: "8224"
    jinja-min-missing:
      fault: The Jinja engine has no `min`, so an earlier call gives HTTP 400 with MiniCPM5's template.
      firstBad: "8224"
    cut-off-stream:
      fault: When a token limit cuts a call short, the stream ends in the error `Invalid diff`. This happens in
        twelve formats.
      firstBad: "8224"
      goneBy: build 8606
    spelt-out-marker:
      fault: A Command R7B stream ends in `Invalid diff` if its first marker arrives in several tokens.
      firstBad: 8224?
    last-line-break-lost:
      fault: A Qwen3-Coder value loses its last line break.
      firstBad: 8224?
    string-becomes-number:
      fault: MiniMax's `"4071"` becomes a number, although the schema asks for a string.
      firstBad: 8224?
    name-with-punctuation:
      fault: A Functionary call stays in the content if its name contains `-` or `.`.
      firstBad: 6402?
    jinja-string-times:
      fault: The Jinja engine cannot multiply a string, so a nested schema gives HTTP 500 with Functionary's
        template.
      firstBad: "8224"
    jinja-upper-on-list:
      fault: The Jinja engine has no `upper` for a list, so a union type gives HTTP 500 with Gemma 4's template.
      firstBad: 8224?
    history-encoded-twice-harmony:
      fault: The arguments of earlier calls are encoded twice in gpt-oss's prompt. The case shows it as a warning.
      firstBad: "8224"
      goneBy: build 8606
    history-encoded-twice-deepseek:
      fault: The arguments of earlier calls are encoded twice in DeepSeek's prompt. The case shows it as a warning.
      firstBad: "8224"
      goneBy: build 8606
ollama:
  heading: Ollama
  introduction: Each failure of the bundled cases on 0.17.7, 0.24.0 and 0.33 is of one of these kinds. Version
    0.17.7 has no parser for Gemma 4.
  faults:
    ollama-answer-in-thinking:
      fault: After a tool's result, DeepSeek V3.1's answer or call is taken for thinking, unless the request
        switches thinking off.
    call-in-unclosed-think:
      fault: A DeepSeek V3.1 call in a think block that never closes stays in the thinking. On 0.17.7, so does
        Qwen3.5's.
    ollama-call-index-repeated:
      fault: Two streamed calls have the same index, in `mistral`, `pythonic` and `deepseek-v3.1`.
    ollama-cut-call-completed:
      fault: A Gemma 4 call that a token limit cut off is given as a finished call.
      goneBy: Ollama 0.33
    ollama-cut-call-fails:
      fault: A `harmony` call that a token limit cut off gives HTTP 500. On 0.33, so does one in `glm`.
    ollama-integer-rounded:
      fault: An integer above 2^53 loses its last digits, in every format.
    ollama-last-line-break-lost:
      fault: A GLM value loses its last line break.
    escape-kept:
      fault: An LFM2 string keeps the backslashes of its escapes.
    ollama-marker-ends-value:
      fault: A closing marker inside a string ends the call. This gives HTTP 500 in `hermes` and `harmony` (on
        0.17.7 also in `glm`), and spoils the reply in `gemma4`, `glm`, `pythonic` and `deepseek-v3.1`.
    ollama-tag-in-value-fails:
      fault: "`<function=` inside a Qwen3-Coder value gives HTTP 500."
    ollama-ref-becomes-string:
      fault: A value whose type is behind `$ref` becomes a string, in `qwen3-coder` and `glm`.
    ollama-unclosed-call-lost:
      fault: A whole `hermes` call that lacks its closing tag vanishes, and the reply is empty.
    ollama-parameter-dropped:
      fault: Gemma 4's prompt lacks a parameter named `description`, such as that of opencode's `task`. The
        publisher's template drops it too.
    draft-called:
      fault: "A `hermes` call that is only drafted in the thinking is made. This is a choice: Ollama lets a call end
        the thinking, so that a call in a think block that never closes is not lost."
vllm:
  heading: vLLM
  introduction: Each failure of the bundled cases on vLLM 0.35.0 is of one of these kinds, apart from three in
    which its Jinja sandbox forbids what llama.cpp's copy of Kimi K2's template does.
  faults:
    call-in-unclosed-think:
      fault: A DeepSeek call in a think block that never closes stays in the reasoning.
    draft-called:
      fault: A call that is only drafted in the thinking is made. As on Ollama, this is a choice.
    fence-loses-call:
      fault: A DeepSeek R1 call is lost if its code fence closes on the line of its arguments.
    hyphen-loses-call:
      fault: A `pythonic` call is lost if the tool's name has a hyphen.
    vllm-ref-becomes-string:
      fault: A value whose type is behind `$ref` becomes a string, even in formats that write JSON.
    vllm-arguments-empty:
      fault: A Command R7B call without arguments gets an empty text in place of `{}`.
    vllm-marker-ends-value:
      fault: "`</tool_call>` inside a string ends a `hermes` call. A marker inside a value also spoils the call in
        `command-r7b`, `deepseek-r1`, `deepseek-v3.1`, `gemma4`, `glm`, `kimi-k2`, `mistral-nemo`, `pythonic`
        and `qwen3-coder`."
    vllm-marker-lost-from-value:
      fault: "`</think>` inside a value is taken out of it."
sglang:
  heading: SGLang
  introduction: Each failure of the bundled cases on SGLang 1.0.1 is of one of these kinds.
  faults:
    call-in-unclosed-think:
      fault: A DeepSeek call in a think block that never closes stays in the reasoning.
    draft-called:
      fault: A call that is only drafted in the thinking is made. As on Ollama, this is a choice.
    fence-loses-call:
      fault: A DeepSeek R1 call is lost if its code fence closes on the line of its arguments.
    hyphen-loses-call:
      fault: A `pythonic` call is lost if the tool's name has a hyphen.
    sglang-ref-becomes-string:
      fault: A value whose type is behind `$ref` becomes a string.
    sglang-nemo-call-lost:
      fault: Mistral Nemo's calls are lost if no space follows their marker.
    sglang-unclosed-call-lost:
      fault: A whole `hermes` call that lacks its closing tag is lost.
    sglang-header-loses-call:
      fault: A `harmony` call is lost unless its header has one particular form.
    sglang-first-call-in-content:
      fault: A `harmony` call that no thinking precedes stays in the content.
    sglang-dotted-name-lost:
      fault: A `harmony` call is lost if the tool's name has a dot.
    sglang-preamble-twice:
      fault: The text before a `harmony` call is streamed twice.
    sglang-think-tag-kept:
      fault: GLM's `<think>` stays in the reasoning if a line break precedes it.
    sglang-think-end-in-value:
      fault: The end of thinking inside a value moves the start of the call into the reasoning.
    sglang-arguments-repeated:
      fault: A DeepSeek V3.1 stream repeats arguments that contain the call's end marker.
    sglang-marker-ends-value:
      fault: "`</tool_call>` inside a Qwen3-Coder value ends that value. A marker inside a value also spoils the
        call in `deepseek-r1`, `glm`, `harmony`, `kimi-k2`, `llama3` and `minimax-m2`."
    sglang-last-line-break-lost:
      fault: A MiniMax M2 value loses its last line break.
    sglang-true-capitalised:
      fault: GLM's string `true` becomes `True`.
    sglang-nullable-becomes-null:
      fault: A MiniMax M2 string becomes null if its type also allows null.
mlx-lm:
  heading: MLX
  introduction: These are faults of `mlx_lm.server` in mlx-lm 0.32.2. Three more `kimi-k2` cases fail because
    their template appends to a list, which the Jinja sandbox forbids.
  faults:
    mlx-ref-becomes-string:
      fault: In `qwen3-coder` and `minimax-m2`, a number whose type is behind `$ref` becomes a string. In
        `qwen3-coder`, so does one behind `anyOf`.
    mlx-integer-rounded:
      fault: In `qwen3-coder`, an integer above 2^53 is rounded.
    mlx-value-trimmed:
      fault: In `glm` and `minimax-m2`, a string loses its indentation and its last line break.
    mlx-marker-ends-value:
      fault: A call's end marker inside a string ends the call, and the rest appears in the answer.
    draft-called:
      fault: A call that is only drafted in the thinking ends the thinking, and the rest appears in the answer.
    mlx-thinking-in-content:
      fault: Mistral's `[THINK]` block stays in the answer.
    mlx-dotted-name-lost:
      fault: A `gemma4` call is dropped if the tool's name has a dot.
    hyphen-loses-call:
      fault: A `pythonic` call is dropped if the tool's name has a hyphen.
    args-before-call-id:
      fault: In Mistral's layout with `[CALL_ID]`, the id is taken for the tool's name.
    mlx-dotted-name-cut:
      fault: A `mistral` call keeps only what follows the last dot of the tool's name.
    mlx-keyword-spoils-value:
      fault: In a `pythonic` call with a parameter named `from`, an object becomes a string.
