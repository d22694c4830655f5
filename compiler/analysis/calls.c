/* Mistakes in what a template calls, which would otherwise show only when the call is reached. */
#include "compiler/analysis/check.h"
#include "runtime/access.h"
#include "runtime/roles.h"

static const Binding *function_named(const Check *check, ct_value name) {
    return ct_failed(name) ? NULL
                           : ct_registry_find_named(check->analysis.run->registry, CT_FUNCTION,
                                                    name, check->analysis.options.dialect);
}

/* Whether the template or its data may give this name a meaning of its own. */
static bool is_hidden(const Check *check, ct_value name) {
    ct_run *run = check->analysis.run;
    return is_given(ct_item(run, check->assigned, name)) ||
           !is_undefined(ct_item(run, check->analysis.data, name));
}

/* The row's name for `sys`, `sys.date` or `chat_room.get_talks`; undefined for any other node. */
static ct_value built_in_name(const Check *check, const Node *node) {
    ct_run *run = check->analysis.run;
    if (node->kind == NODE_NAME) {
        if (is_hidden(check, node->value))
            return ct_undefined();
        const Binding *root = ct_root_named(run, check->analysis.options.dialect, node);
        bool is_short = root && !has_trait(root, CT_NAMES_NODES);
        return is_short ? ct_format(run, "sys.%s", root->row->name) : node->value;
    }
    ct_value owner =
        node->kind == NODE_MEMBER ? built_in_name(check, node->subject) : ct_undefined();
    const Binding *row = is_string(owner) ? function_named(check, owner) : NULL;
    bool is_closed = row && has_trait(row, CT_FIXED_MEMBERS);
    return is_closed ? ct_format(run, "%.*s.%.*s", STRING_ARGS(owner), STRING_ARGS(node->value))
                     : ct_undefined();
}

static void check_member(Check *check, const Document *document, const Node *node) {
    ct_run *run = check->analysis.run;
    ct_value name = built_in_name(check, node);
    if (!is_string(name) || function_named(check, name) ||
        is_given(ct_item(run, check->tested, node->value)))
        return;
    Suggestion suggestion = {.wanted = name};
    ct_registry_suggest(run->registry, CT_FUNCTION, check->analysis.options.dialect, &suggestion);
    ct_fail_as(run, CT_ERROR_UNDEFINED, "there is no '%.*s'", STRING_ARGS(name));
    ct_error_suggest(run, &suggestion);
    ct_check_report(check, check->errors, "unknown-function", document, node->place);
}

static void check_keywords(Check *check, const Document *document, const Node *call,
                           const Binding *row) {
    ct_run *run = check->analysis.run;
    for (const Node *argument = row && !row->takes_keywords ? call->arguments : NULL;
         argument && !run->failed; argument = argument->next) {
        Suggestion suggestion = {.wanted = argument->value};
        bool is_known = argument->kind != NODE_KEYWORD;
        for (size_t i = row->positional_only; i < row->count && !is_known; i++) {
            is_known = same_string(row->parameters[i].name, argument->value);
            ct_suggest(&suggestion, row->parameters[i].name);
        }
        if (is_known)
            continue;
        ct_fail(run, "'%s' has no parameter named '%.*s'", row->row->name,
                STRING_ARGS(argument->value));
        ct_error_suggest(run, &suggestion);
        ct_check_report(check, check->errors, "unknown-keyword", document, argument->place);
    }
}

static void check_role(Check *check, const Document *document, const Node *role) {
    /* With keywords, the header is a mapping that has the role first. */
    role = role->kind == NODE_MAP && role->items && string_is(role->items->value, "role")
               ? role->items->next
               : role;
    if (role->kind == NODE_CONSTANT && !check_message_role(check->analysis.run, role->value))
        ct_check_report(check, check->errors, "unknown-role", document, role->place);
}

/* A prompt teaches a spell by showing it. One that is no output spell then runs in the prompt. */
static void check_teaching(Check *check, const Document *document, const Node *spell) {
    const Binding *row = spell->tag->spell;
    if (check->analysis.options.stage != CT_PROMPT || !(row->row->where & CT_AT_OUTPUT) ||
        row->row->shape != CT_TAG || has_trait(row, CT_KEEPS_VIEWS | CT_CODE_BODY | CT_EVERYDAY) ||
        !spell->body || spell->body->kind != NODE_TEXT || spell->body->next)
        return;
    ct_fail(check->analysis.run,
            "<%s> runs in a prompt too; to show it to the model, wrap it in <no_escaping>",
            row->row->name);
    ct_check_report(check, check->warnings, "taught-spell", document, spell->place);
}

/* Notes each name that is bound anywhere, and each member that is tested for. */
static void gather(Check *check, const Node *nodes, bool is_target) {
    ct_run *run = check->analysis.run;
    for (const Node *node = nodes; node; node = node->next) {
        if ((is_target && (node->kind == NODE_NAME || node->kind == NODE_KEYWORD)) ||
            node->kind == NODE_MACRO || node->kind == NODE_IMPORT)
            ct_put(run, check->assigned, node->value, ct_boolean(true));
        if (node->kind == NODE_TEST && node->subject->kind == NODE_MEMBER)
            ct_put(run, check->tested, node->subject->value, ct_boolean(true));
        for (int i = 0; i < MOST_CHILDREN; i++)
            gather(check, node->children[i],
                   node->kind == NODE_FROM || (i == 0 && binds_first_child(node)) ||
                       (is_target && node->kind != NODE_KEYWORD));
    }
}

static void check_nodes(Check *check, const Document *document, const Node *nodes) {
    const Registry *registry = check->analysis.run->registry;
    for (const Node *node = nodes; node && !check->analysis.run->failed; node = node->next) {
        for (int i = 0; i < MOST_CHILDREN; i++)
            check_nodes(check, document, node->children[i]);
        if (node->kind == NODE_MEMBER)
            check_member(check, document, node);
        else if (node->kind == NODE_MESSAGE)
            check_role(check, document, node->role);
        else if (node->kind == NODE_SPELL)
            check_teaching(check, document, node);
        else if (node->kind == NODE_CALL && node->arguments &&
                 is_string(built_in_name(check, node->callee)))
            check_keywords(check, document, node,
                           function_named(check, built_in_name(check, node->callee)));
        else if ((node->kind == NODE_FILTER || node->kind == NODE_TEST) && node->arguments)
            check_keywords(check, document, node,
                           ct_registry_find(registry, node->kind == NODE_TEST ? CT_TEST : CT_FILTER,
                                            node->value, check->analysis.options.dialect));
    }
}

void ct_check_calls(Check *check, const Document *document) {
    check->assigned = ct_map(check->analysis.run);
    check->tested = ct_map(check->analysis.run);
    gather(check, document->tree, false);
    check_nodes(check, document, document->tree);
}
