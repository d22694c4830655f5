/* Node references: `{{writer}}`, `{{writer:3}}` and `{{a:2|b:all}}`. */
#include "ext/agent/rows.h"
#include "runtime/number.h"

typedef struct Member {
    ct_value name;
    ct_items outputs; /* those that it selects, oldest first */
} Member;

static ct_value node_variable(ct_run *run, const ct_value *args) {
    if (!ct_expect_string(run, args[0], "the name"))
        return failure();
    ct_value node = spend(run, 16) ? ct_find_node(run, args[0]) : ct_undefined();
    if (is_undefined(node))
        return make_undefined(args[0], 0);
    ct_value output = ct_node_output(run, node);
    return is_undefined(output) ? LITERAL("") : output;
}

static ct_items select_outputs(ct_run *run, ct_value name, int64_t count) {
    ct_value node = ct_find_node(run, name), outputs = ct_get(run, node, "outputs");
    if (is_undefined(node))
        ct_missing_node(run, name);
    if (!ct_is_list(outputs))
        return (ct_items){0};
    ct_value from = count > 0 ? ct_integer(-count) : ct_none();
    return ct_items_of(run, ct_slice(run, outputs, from, ct_none(), ct_none()));
}

static void write_label(ct_run *run, ct_value name, size_t round) {
    write_string(run, name);
    write_text(run, "-round");
    write_integer(run, (int64_t)round + 1);
    write_text(run, "output: ");
}

/* Goes round by round, dropping each member once it is used up. */
static void write_rounds(ct_run *run, Member *members, size_t count, bool has_labels) {
    const char *separator = "";
    for (size_t round = 0; count > 0 && !run->failed; round++) {
        size_t kept = 0;
        for (size_t i = 0; i < count && spend(run, 8); i++) {
            if (round >= members[i].outputs.count)
                continue;
            write_text(run, separator);
            separator = has_labels ? "\n" : "\n\n---\n\n";
            if (has_labels)
                write_label(run, members[i].name, round);
            ct_write_value(run, members[i].outputs.values[round]);
            members[kept++] = members[i];
        }
        count = kept;
    }
}

static ct_value reference(ct_run *run, const ct_value *args) {
    bool has_labels = ct_truth(run, args[0]);
    ct_items pairs = ct_items_of(run, args[1]);
    Member *members = allocate_array(run, pairs.count / 2, sizeof *members);
    size_t count = 0;
    for (size_t i = 0; members && i + 1 < pairs.count && spend(run, 16); i += 2) {
        ct_value name = pairs.values[i], most = pairs.values[i + 1];
        if (!ct_expect_string(run, name, "a name") || !ct_expect_integer(run, most, "a count"))
            return failure();
        /* `{{a|}}` asks for labels, and not for a node without a name. */
        if (size_of(name) || !has_labels)
            members[count++] = (Member){name, select_outputs(run, name, most.as.integer)};
    }
    write_rounds(run, members, count, has_labels);
    return ct_written();
}

static const ct_intrinsic rows[] = {
    {INTERNAL_ROW("{{node}}", "name", node_variable,
                  "A variable that the data lacks: the latest output of the node of that name.")},
    {INTERNAL_ROW(
        "{{reference}}", "has_labels, *members", reference,
        "The text of a reference. Each member is a name, and then a count or -1 for all.")},
};
DEFINE_TABLE(ct_reference_table, rows);
