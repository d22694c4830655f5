/* Spells that read nodes: their outputs, inputs and files, and the graph that they form. */
#include "ext/agent/spells/spells.h"
#include "runtime/sort.h"

/* The last item of one of a node's lists; "" if it has none, or is unknown. */
static ct_value latest(ct_run *run, ct_value name, const char *part) {
    ct_value node = ct_find_node(run, name);
    if (is_undefined(node))
        return ct_missing_node(run, name);
    ct_value item = ct_node_latest(run, node, part);
    return is_undefined(item) ? nothing() : item;
}

static ct_value latest_output(ct_run *run, const ct_value *args) {
    return latest(run, args[0], "outputs");
}

static ct_value latest_input(ct_run *run, const ct_value *args) {
    return latest(run, args[0], "inputs");
}

static ct_value round_count(ct_run *run, const ct_value *args) {
    return ct_integer(ct_node_count(run, ct_find_node(run, args[0]), "outputs"));
}

/* ---- Fenced code ---- */

typedef struct Fence {
    char sign;
    size_t length; /* 0 for a line that is no fence */
    bool is_bare;  /* nothing follows it, so it can close a block */
} Fence;

/* Any indent will do, since models put blocks inside lists. */
static Fence fence_of(const char *line, const char *end) {
    const char *start = skip_space(line, end), *at = start;
    while (at < end && *at == *start && (*at == '`' || *at == '~'))
        at++;
    if (at - start < 3 || (*start == '`' && memchr(at, '`', (size_t)(end - at))))
        return (Fence){0};
    return (Fence){*start, (size_t)(at - start), skip_space(at, end) == end};
}

/* The body of the next block from `*cursor`, or undefined. An unclosed one runs to the end. */
static ct_value next_block(ct_run *run, ct_value text, const char **cursor) {
    const char *end = end_of(text), *body = NULL;
    Fence opener = {0};
    while (*cursor < end) {
        const char *line = *cursor, *stop = line_end(line, end);
        if (!spend(run, 4 + (size_t)(stop - line) / 8))
            return ct_undefined();
        Fence fence = fence_of(line, stop);
        *cursor = stop + (stop < end);
        if (!body && fence.length) {
            opener = fence;
            body = *cursor;
        } else if (fence.is_bare && fence.sign == opener.sign && fence.length >= opener.length) {
            return less_last_newline(text, body, line);
        }
    }
    return body ? less_last_newline(text, body, end) : ct_undefined();
}

static ct_value write_blocks(ct_run *run, const ct_value *args, size_t most) {
    ct_value text = ct_to_string(run, latest_output(run, args));
    if (ct_failed(text))
        return text;
    const char *cursor = text.as.bytes;
    size_t count = 0;
    for (ct_value body; count < most && is_string(body = next_block(run, text, &cursor)); count++) {
        write_text(run, count ? "\n\n" : "");
        write_string(run, body);
    }
    if (count == 0 && size_of(text) > 0)
        ct_notice(run, "the output of '%.*s' has no fenced code block", STRING_ARGS(args[0]));
    return ct_written();
}

static ct_value first_code(ct_run *run, const ct_value *args) {
    return write_blocks(run, args, 1);
}

static ct_value all_code(ct_run *run, const ct_value *args) {
    return write_blocks(run, args, SIZE_MAX);
}

/* ---- Files ---- */

/* The state has a file's path from the root, and <read_file> takes it from documents/. */
static ct_value readable_name(ct_run *run, ct_value file) {
    ct_value path = ct_to_string(run, file), folder = LITERAL("documents/");
    bool is_inside = is_string(path) && size_of(path) >= size_of(folder) &&
                     same_bytes(path.as.bytes, folder.as.bytes, size_of(folder));
    return is_inside ? substring(path, path.as.bytes + size_of(folder), end_of(path)) : path;
}

static ct_value latest_file(ct_run *run, const ct_value *args) {
    return readable_name(run, latest(run, args[0], "files"));
}

static ct_value node_files(ct_run *run, const ct_value *args) {
    ct_value stored = ct_get(run, ct_find_node(run, ct_current_node(run)), "files");
    ct_items files = ct_is_list(stored) ? ct_items_of(run, stored) : (ct_items){0};
    ct_entry *names = allocate_array(run, files.count, sizeof *names);
    for (size_t i = 0; names && i < files.count; i++)
        names[i] = (ct_entry){readable_name(run, files.values[i]), ct_none()};
    if (!names || run->failed || !ct_sort_entries(run, names, files.count, false))
        return failure();
    for (size_t i = 0; i < files.count && spend(run, 4); i++) {
        if (i > 0 && same_string(names[i].key, names[i - 1].key))
            continue;
        write_text(run, i ? "\n" : "");
        write_string(run, names[i].key);
    }
    return ct_written();
}

/* ---- All nodes ---- */

static ct_entries all_nodes(ct_run *run) {
    ct_value nodes = needed_part(run, "nodes");
    return ct_is_mapping(nodes) ? ct_entries_of(run, nodes) : (ct_entries){0};
}

/* The trimmed text between the first such pair of tags, or undefined. */
static ct_value tagged_part(ct_run *run, ct_value output, const char *tag) {
    ct_value text = ct_to_string(run, output);
    ct_value opener = ct_format(run, "<%s>", tag), closer = ct_format(run, "</%s>", tag);
    const char *start = run->failed ? NULL : ct_search(run, text.as.bytes, end_of(text), opener);
    const char *end = start ? ct_search(run, start, end_of(text), closer) : NULL;
    return end ? trimmed(substring(text, start + size_of(opener), end)) : ct_undefined();
}

/* The row's data is the tag whose body is wanted; NULL for the whole output. */
static ct_value earlier_outputs(ct_run *run, const ct_value *args) {
    const char *tag = ct_intrinsic_data(run), *separator = "";
    ct_value here = ct_current_node(run);
    ct_entries nodes = all_nodes(run);
    for (size_t i = 0; i < nodes.count && spend(run, 16); i++) {
        ct_value name = nodes.values[i].key;
        if (string_is(name, "start") || ct_equal(run, name, here))
            continue;
        ct_value output = ct_node_output(run, nodes.values[i].value);
        if (tag && !is_undefined(output))
            output = tagged_part(run, output, tag);
        if (is_undefined(output))
            continue;
        write_text(run, separator);
        write_text(run, ct_in_language(run, "【", "["));
        ct_write_value(run, name);
        write_text(run, ct_in_language(run, "】\n", "]\n"));
        ct_write_value(run, output);
        separator = "\n\n";
    }
    return ct_written();
}

/* Whatever Mermaid could read as syntax or markup becomes an entity. */
static void write_chart_label(ct_run *run, ct_value name) {
    ct_value text = ct_to_string(run, name);
    for (size_t i = 0; !run->failed && i < size_of(text) && spend(run, 1); i++) {
        char byte = text.as.bytes[i];
        if ((unsigned char)byte < ' ' || strchr("\"#&<>`%\\$", byte))
            ct_write_format(run, "#%d;", byte);
        else
            write_byte(run, byte);
    }
}

/* A name need not be a valid id, so nodes are numbered, and declared when first met. */
static int64_t chart_number(ct_run *run, ct_value numbers, ct_value name) {
    ct_value number = ct_item(run, numbers, name);
    if (!is_undefined(number))
        return number.as.integer;
    number = ct_integer(ct_length(run, numbers) + 1);
    ct_put(run, numbers, name, number);
    ct_write_format(run, "\n    n%lld[\"", (long long)number.as.integer);
    write_chart_label(run, name);
    write_text(run, "\"]");
    return number.as.integer;
}

static ct_value flowchart(ct_run *run, const ct_value *args) {
    ct_entries nodes = all_nodes(run);
    ct_value numbers = ct_map(run);
    write_text(run, "flowchart TD");
    for (size_t i = 0; i < nodes.count && spend(run, 8); i++)
        chart_number(run, numbers, nodes.values[i].key);
    for (size_t i = 0; i < nodes.count && spend(run, 8); i++) {
        ct_value next = ct_get(run, nodes.values[i].value, "next");
        ct_items successors = ct_is_list(next) ? ct_items_of(run, next) : (ct_items){0};
        for (size_t j = 0; j < successors.count && spend(run, 8); j++) {
            int64_t target = chart_number(run, numbers, successors.values[j]);
            ct_write_format(run, "\n    n%zu --> n%lld", i + 1, (long long)target);
        }
    }
    return ct_written();
}

#define NODE_PART(...) PLACEHOLDER(__VA_ARGS__), .form = CT_FORM_NODE_PART

static const ct_intrinsic rows[] = {
    {NODE_PART("5.5", "{*.输出}", "key", latest_output, "That node's latest output.")},
    {NODE_PART("5.6", "{*.输出.code}", "key", first_code,
               "The body of that output's first fenced block, less its last newline.")},
    {NODE_PART("5.6", "{*.输出.code_v2}", "key", all_code,
               "The bodies of all its fenced blocks, joined by a blank line.")},
    {NODE_PART("5.7", "{*.输出.output_file}", "key", latest_file,
               "That node's latest file, named as `<read_file>` takes it.")},
    {NODE_PART("5.8", "{*.输入}", "key", latest_input, "That node's latest input.")},
    {PLACEHOLDER("5.9", "{exe_*_round}", "key", round_count,
                 "How many outputs that node has; `0` for an unknown one."),
     .form = CT_FORM_NODE_COUNT},
    {PLACEHOLDER("5.10", "{all_pre_agent}", NULL, earlier_outputs,
                 "For each node with an output, but `start` and the current one: `【NAME】`, a "
                 "newline and its latest output, joined by a blank line.")},
    {PLACEHOLDER("5.10", "{project_agent}", NULL, earlier_outputs,
                 "The same as `{all_pre_agent}`.")},
    {PLACEHOLDER("5.11", "{all_pre_abstract}", NULL, earlier_outputs,
                 "As `{all_pre_agent}`, with the trimmed `<__abstract__>` of each output that has "
                 "one."),
     .data = "__abstract__"},
    {PLACEHOLDER("5.11", "{project_abstract}", NULL, earlier_outputs,
                 "The same as `{all_pre_abstract}`."),
     .data = "__abstract__"},
    {PLACEHOLDER("5.12", "{all_pre_content}", NULL, earlier_outputs,
                 "As `{all_pre_agent}`, with the trimmed `<__content__>` of each output that has "
                 "one."),
     .data = "__content__"},
    {PLACEHOLDER("5.12", "{project_content}", NULL, earlier_outputs,
                 "The same as `{all_pre_content}`."),
     .data = "__content__"},
    {PLACEHOLDER("5.13", "{tasks_flowchart}", NULL, flowchart,
                 "A Mermaid `flowchart TD` of the nodes and their `next`, without a fence.")},
    {SPELL("17.1", CT_IN_TEMPLATES, "node_file_list", NULL, node_files,
           "The current node's files, one a line and sorted, named as `<read_file>` takes them.")},
};
DEFINE_TABLE(ct_output_spell_table, rows);
