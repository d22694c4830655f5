/* The rows that a command is compiled to: see grammar/command/nodes.c. */
#include "ext/agent/command.h"
#include "ext/agent/rows.h"
#include "grammar/ast.h"
#include "grammar/command/command.h"

ct_value ct_command_argument(ct_run *run, ct_value value) {
    if (!is_undefined(value))
        return ct_plain_with_views(run, value);
    if (permit_undefined(run, value) && size_of(value) &&
        !(value.head & (UNDEFINED_LENIENT | UNDEFINED_REASON)))
        ct_notice(run, "'%.*s' is undefined, so the command got nothing for it",
                  STRING_ARGS(value));
    return LITERAL("");
}

ct_value ct_command_items(ct_run *run, ct_value value) {
    ct_value item = ct_command_argument(run, value);
    if (is_type(item, CT_LIST) || ct_failed(item))
        return item;
    return ct_list_of(run, &item, !is_undefined(value), FLAVOR_LIST);
}

ct_value ct_command_mapping(ct_run *run, ct_value name, ct_items members) {
    if (members.count == 1)
        return members.values[0];
    Map *map = map_new(run, members.count / 2);
    for (size_t i = 0; map && i < members.count && !run->failed; i += 2) {
        if (i + 1 == members.count || !is_string(members.values[i]))
            return ct_fail(run, "the command '%.*s' is malformed: each key needs one value",
                           STRING_ARGS(name));
        if (map_put_name(run, map, members.values[i], members.values[i + 1]) && map->count <= i / 2)
            return ct_fail(run, REPEATED_KEY, STRING_ARGS(name), STRING_ARGS(members.values[i]));
    }
    return run->failed ? failure() : map_value(map);
}

static ct_value argument(ct_run *run, const ct_value *args) {
    return ct_command_argument(run, args[0]);
}

static ct_value argument_list(ct_run *run, const ct_value *args) {
    return ct_command_items(run, args[0]);
}

static ct_value argument_map(ct_run *run, const ct_value *args) {
    return ct_expect_string(run, args[0], "the name")
               ? ct_command_mapping(run, args[0], ct_items_of(run, args[1]))
               : failure();
}

static ct_value command(ct_run *run, const ct_value *args) {
    return ct_expect_string(run, args[0], "the name") &&
                   ct_run_command(run, args[0], args[1], ct_undefined())
               ? LITERAL("")
               : failure();
}

static const ct_intrinsic rows[] = {
    {INTERNAL_ROW(ROW_COMMAND, "name, arguments", command, "Runs a command.")},
    {INTERNAL_ROW(ROW_ARGUMENT, "value", argument, "An expression as an argument.")},
    {INTERNAL_ROW(ROW_ARGUMENT_LIST, "value", argument_list, "An expression alone in brackets.")},
    {INTERNAL_ROW(ROW_ARGUMENT_MAP, "name, members", argument_map,
                  "Pairs keys with their values.")},
};
DEFINE_TABLE(ct_template_command_table, rows);
