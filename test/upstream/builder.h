// Declarations with the names that exported tests use. Each step prints its strings in hexadecimal.
#include <algorithm>
#include <cstdio>
#include <string>
#include <vector>

using text = std::string;
struct call_t { text name, arguments, id; };
struct tool_t { text name, description, parameters; };
struct part_t { text type, body; };
struct message_t {
    text role, content;
    std::vector<part_t> parts;
    std::vector<call_t> calls;
    text reasoning, tool_name, tool_call_id;
};
enum reasoning_t { COMMON_REASONING_FORMAT_NONE, COMMON_REASONING_FORMAT_DEEPSEEK };
enum choice_t { COMMON_CHAT_TOOL_CHOICE_REQUIRED, COMMON_CHAT_TOOL_CHOICE_NONE };

struct steps {
    text path;
    steps & show(const char * what, const std::vector<text> & values) {
        std::printf("%s", what);
        for (const text & value : values) {
            std::printf(",");
            for (unsigned char byte : value) std::printf("%02x", byte);
        }
        std::printf("\n");
        return *this;
    }
    text template_path() const { return path; }
    steps & test(const text & value) { return show("input", { value }); }
    steps & expect_content(const text & value) { return show("content", { value }); }
    steps & expect_reasoning(const text & value) { return show("reasoning", { value }); }
    steps & json_schema(const text & value) { return show("schema", { value }); }
    steps & expect_tool_calls(const std::vector<call_t> & list) {
        for (const auto & one : list) show("call", { one.name, one.arguments, one.id });
        return *this;
    }
    steps & tools(const std::vector<tool_t> & list) {
        for (const auto & one : list) show("tool", { one.name, one.description, one.parameters });
        return *this;
    }
    steps & messages(const std::vector<message_t> & list) {
        for (const auto & one : list) {
            show("message", { one.role, one.content, one.reasoning, one.tool_call_id });
            expect_tool_calls(one.calls);
        }
        return *this;
    }
    steps & enable_thinking(bool) { return *this; }
    steps & parallel_tool_calls(bool) { return *this; }
    steps & is_partial(bool) { return *this; }
    steps & reasoning_format(reasoning_t) { return *this; }
    steps & tool_choice(choice_t) { return *this; }
    void run() { show("run", {}); }
};

inline steps peg_tester(const text & path, bool) { return { path }; }

// Only R1's template preserves its end token here, as in llama.cpp.
struct common_chat_templates_inputs { std::vector<message_t> messages; };
struct loaded_t { text path; const text & get() const { return path; } };
struct applied_t { std::vector<text> preserved_tokens; };
const message_t message_user{};
inline loaded_t read_templates(const text & path) { return { path }; }
inline applied_t common_chat_templates_apply(const text & path, const common_chat_templates_inputs &) {
    if (path.find("DeepSeek-R1") == text::npos) return {};
    return { { "<｜end▁of▁sentence｜>" } };
}

const bool detailed_debug = false;
