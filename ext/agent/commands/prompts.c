/* The built-in prompts whose parts a node or the state can replace. */
#include "ext/agent/conversation/conversation.h"
#include "ext/agent/rows.h"
#include "ext/agent/state/views.h"
#include "runtime/json.h"
#include "runtime/text.h"

enum {
    MOST_PLACEHOLDERS = 3
};

typedef struct PromptPart {
    const char *key, *placeholders[MOST_PLACEHOLDERS + 1], *chinese, *english;
} PromptPart;

#define HOW_TO_WRITE "每条指令的开头是 \"command=|<|\"，结尾是 \"|>|\"。\n"
#define HOW_TO_WRITE_ENGLISH "Each command starts with \"command=|<|\" and ends with \"|>|\".\n"

// clang-format off
static const PromptPart variables_part = {
    "output_var_prompt", {"{variables_json}"},
    "write_var 工具介绍：保存本次得到的结果。请把指令中每个变量的说明换成它的值。\n"
    "write_var 工具指令：command=|<|write_var({variables_json})|>|",
    "Tool write_var: Saves what you have found. Replace each variable's description with its value.\n"
    "To call write_var: command=|<|write_var({variables_json})|>|"};
static const PromptPart choice_part = {
    "choice_role_prompt", {NULL},
    "assignment 工具介绍：把接下来的工作交给上表中的一个或几个角色，并写明各自要做的事。\n"
    "assignment 工具指令：command=|<|assignment(next_roles=[{\"role\":\"角色的名称\","
    "\"message\":\"交给它的工作\"}])|>|",
    "Tool assignment: Hands the work on to one or more of the roles above, and tells each its task.\n"
    "To call assignment: command=|<|assignment(next_roles=[{\"role\":\"the role's name\","
    "\"message\":\"its task\"}])|>|"};
static const PromptPart step_part = {
    "prompt_step_part", {"{step}"},
    "到目前为止的各轮记录：\n\n{step}",
    "The rounds so far:\n\n{step}"};
static const PromptPart think_part = {
    "prompt_think_part", {"{react_times}", "{think}", "{return_value}"},
    "第 {react_times} 轮：\n{think}\n【工具执行结果】：{return_value}\n\n",
    "Round {react_times}:\n{think}\nResult: {return_value}\n\n"};
static const PromptPart guide_part = {
    "prompt_guide_part", {NULL},
    "请根据已有的信息决定下一步，分两段作答：\n【思考】：已经知道什么，还缺什么\n"
    "【工具指令】：这一步要执行的指令。" HOW_TO_WRITE,
    "Decide the next step from what you know, and answer in two parts:\n"
    "Thought: what you know, and what you still need\n"
    "Command: the command for this step. " HOW_TO_WRITE_ENGLISH};
static const PromptPart end_guide_part = {
    "prompt_end_guide_part", {NULL},
    "这是最后一轮，不能再查询。请用已有的信息给出结论，分两段作答：\n【思考】：结论和它的依据\n"
    "【工具指令】：提交结论的指令。" HOW_TO_WRITE,
    "This is the last round, so look nothing more up. Conclude from what you know, in two parts:\n"
    "Thought: the conclusion, and what it rests on\n"
    "Command: the command that hands it in. " HOW_TO_WRITE_ENGLISH};
// clang-format on

static ct_value current_node_part(ct_run *run, const char *key) {
    return ct_get(run, ct_find_node(run, ct_current_node(run)), key);
}

static ct_value placeholder(const PromptPart *part, size_t index) {
    return make_string(part->placeholders[index], strlen(part->placeholders[index]), STRING_ASCII);
}

/* The node's wording of a part, or else the state's, or else the default. */
static ct_value wording_of(ct_run *run, const PromptPart *part) {
    ct_value text = ct_get(run, current_node_part(run, "prompts"), part->key);
    if (ct_type_of(text) <= CT_NONE)
        text = ct_get(run, state_part(run, "prompts"), part->key);
    if (ct_type_of(text) <= CT_NONE)
        return ct_cstring(run, ct_in_language(run, part->chinese, part->english));
    if (!is_string(text))
        return ct_fail(run, "the prompt part '%s' must be a string, not %s", part->key,
                       ct_type_name(text));
    for (size_t i = 0; part->placeholders[i]; i++)
        if (!ct_search(run, text.as.bytes, end_of(text), placeholder(part, i)))
            return ct_fail(run, "the prompt part '%s' lacks its placeholder %s", part->key,
                           part->placeholders[i]);
    return text;
}

/* One pass, so that braces in the values stay text. */
static ct_value fill(ct_run *run, const PromptPart *part, ct_value wording,
                     const ct_value *values) {
    if (run->failed || !spend(run, size_of(wording)))
        return failure();
    const char *at = wording.as.bytes, *end = end_of(wording), *written = at;
    for (; (at = memchr(at, '{', (size_t)(end - at))) && !run->failed; at++) {
        for (size_t i = 0; part->placeholders[i]; i++) {
            ct_value name = placeholder(part, i);
            if (size_of(name) <= (size_t)(end - at) &&
                same_bytes(at, name.as.bytes, size_of(name))) {
                write_string(run, substring(wording, written, at));
                ct_write_value(run, values[i]);
                written = at + size_of(name);
            }
        }
    }
    write_string(run, substring(wording, written, end));
    return run->failed ? failure() : ct_written();
}

static ct_value write_part(ct_run *run, const PromptPart *part, ct_value value) {
    return fill(run, part, wording_of(run, part), (ct_value[MOST_PLACEHOLDERS]){value});
}

/* From a mapping of names to descriptions, or a list of names or of `{name, description}`. */
static ct_value descriptions_of(ct_run *run, ct_value given, const char *what) {
    if (ct_is_mapping(given))
        return given;
    if (!ct_is_list(given))
        return ct_fail_type(run, what, "a mapping or a list", given);
    ct_items items = ct_items_of(run, given);
    ct_value descriptions = ct_map(run);
    for (size_t i = 0; i < items.count && spend(run, 16); i++) {
        ct_value item = items.values[i],
                 name = ct_is_mapping(item) ? ct_get(run, item, "name") : item;
        name = is_undefined(name) ? ct_get(run, item, "role") : name;
        if (!is_string(name))
            return ct_fail(run, "each of %s must be a name, or a mapping with a 'name'", what);
        ct_value description = ct_get(run, item, "description");
        ct_put(run, descriptions, name,
               ct_type_of(description) <= CT_NONE ? LITERAL("") : description);
    }
    return run->failed ? failure() : descriptions;
}

static ct_value write_var_prompt(ct_run *run, const ct_value *args) {
    ct_value descriptions = descriptions_of(run, args[0], "the descriptions");
    return run->failed ? failure()
                       : write_part(run, &variables_part, ct_to_json(run, descriptions));
}

/* A bar or a line break in a cell would end it. */
static void write_cell(ct_run *run, ct_value value) {
    ct_value text = is_none(value) ? LITERAL("") : ct_to_string(run, value);
    write_text(run, "| ");
    for (size_t i = 0; !run->failed && i < size_of(text); i++) {
        const char *at = text.as.bytes + i;
        if (*at == '|' || *at == '\\')
            write_byte(run, '\\');
        if (*at != '\r')
            write_string(run, *at == '\n' ? LITERAL(" ") : substring(text, at, at + 1));
    }
    write_byte(run, ' ');
    spend(run, size_of(text));
}

static ct_value assignment_prompt(ct_run *run, const ct_value *args) {
    ct_value descriptions = descriptions_of(run, args[0], "the roles");
    ct_entries roles = run->failed ? (ct_entries){0} : ct_entries_of(run, descriptions);
    write_text(run, ct_in_language(run, "可选角色列表：\n| 角色 | 角色职责 |\n|-|-|\n",
                                   "The roles to choose from:\n| Role | Duty |\n|-|-|\n"));
    for (size_t i = 0; i < roles.count && !run->failed; i++) {
        write_cell(run, roles.values[i].key);
        write_cell(run, roles.values[i].value);
        write_text(run, "|\n");
    }
    write_byte(run, '\n');
    return write_part(run, &choice_part, ct_none());
}

/* The results of a step's calls, and why its commands failed. */
static ct_value results_of(ct_run *run, ct_value step) {
    ct_items outcomes = ct_outcomes_of_step(run, step);
    size_t start = output_size(run);
    for (size_t i = 0; i < outcomes.count && spend(run, 16); i++) {
        write_text(run, i ? "\n\n" : "");
        ct_write_outcome(run, outcomes.values[i]);
    }
    return ct_capture(run, start, 0);
}

/* What the model wrote in a step, with its native calls as commands. A stored step has its views.
 */
static ct_value thought_of(ct_run *run, ct_value step, bool is_stored) {
    ct_value think = ct_get(run, step, "think");
    ct_items calls = ct_items_at(run, step, "calls");
    size_t start = output_size(run);
    if (is_given(think))
        ct_write_value(run, is_stored ? think : ct_conceal(run, think));
    for (size_t i = 0, written = output_size(run); i < calls.count && !run->failed; i++) {
        if (!is_string(ct_get(run, calls.values[i], "id")))
            continue;
        ct_write_format(run, "command=|<|%.*s(",
                        STRING_ARGS(ct_string_at(run, calls.values[i], "name")));
        ct_write_compact_json(run, ct_get(run, calls.values[i], "args"));
        write_text(run, ")|>|");
        hide_output(run, written, HIDDEN_FROM_DISPLAY);
    }
    return ct_capture(run, start, 0);
}

static ct_value history_of(ct_run *run, ct_items steps, bool are_stored) {
    ct_value wording = wording_of(run, &think_part);
    size_t start = output_size(run);
    for (size_t i = 0; i < steps.count && !run->failed; i++) {
        ct_value step = steps.values[i];
        if (!ct_is_mapping(step))
            return ct_fail_type(run, "a step", "a mapping with 'think' and 'return_value'", step);
        ct_value results = ct_get(run, step, "return_value");
        ct_value values[] = {ct_integer((int64_t)i + 1), thought_of(run, step, are_stored),
                             ct_type_of(results) <= CT_NONE ? results_of(run, step) : results};
        fill(run, &think_part, wording, values);
    }
    return ct_capture(run, start, 0);
}

static ct_value react_prompt(ct_run *run, const ct_value *args) {
    if (!ct_expect_integer(run, args[1], "max_rounds") ||
        (is_undefined(args[0]) && !is_absent(args[0]) && !permit_undefined(run, args[0])))
        return failure();
    ct_value list = ct_type_of(args[0]) <= CT_NONE ? current_node_part(run, "steps") : args[0];
    if (!is_undefined(list) && !ct_is_list(list))
        return ct_fail_type(run, "the steps", "a list", list);
    ct_items steps = is_undefined(list) ? (ct_items){0} : ct_items_of(run, list);
    write_part(run, &step_part, history_of(run, steps, !is_given(args[0])));
    return write_part(
        run, args[1].as.integer <= (int64_t)steps.count + 1 ? &end_guide_part : &guide_part,
        ct_none());
}

static const ct_intrinsic rows[] = {
    {AGENT_ROW(CT_FUNCTION, "sys.write_var_prompt", "descriptions", write_var_prompt,
               "Teaches `write_var` for these variables. Its part is `output_var_prompt`.")},
    {AGENT_ROW(CT_FUNCTION, "sys.assignment_prompt", "roles", assignment_prompt,
               "A table of these roles, and then the part `choice_role_prompt`.")},
    {AGENT_ROW(CT_FUNCTION, "sys.react_prompt", "steps?, max_rounds=10", react_prompt,
               "The rounds so far, by default the node's, and the guide to the next or the last."),
     .traits = CT_KEEPS_VIEWS},
};
DEFINE_TABLE(ct_prompt_table, rows);
