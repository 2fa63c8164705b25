// Declarations with the names that exported tests use. Each step prints its strings in hexadecimal.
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
    steps & show(const char * what, const std::vector<text> & values) {
        std::printf("%s", what);
        for (const text & value : values) {
            std::printf(",");
            for (unsigned char byte : value) std::printf("%02x", byte);
        }
        std::printf("\n");
        return *this;
    }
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

inline steps peg_tester(const text &, bool) { return {}; }
const bool detailed_debug = false;
