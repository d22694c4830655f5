/* Slips that render without an error, and that only the data gives away. */
#include "compiler/analysis/check.h"

#include "runtime/access.h"
#include "runtime/text.h"

static bool has_room(const Check *check) {
    ct_run *run = check->analysis.run;
    return !run->failed && ct_length(run, check->warnings) < MOST_DIAGNOSTICS;
}

/* ---- `{name}` for `{{ name }}` ---- */

/* The end of a name such as `user` or `名字`. */
static const char *skip_name(const char *at, const char *end) {
    while (at < end && (*at == '_' || (*at & 0x80) || (*at >= '0' && *at <= '9') ||
                        ((*at | 0x20) >= 'a' && (*at | 0x20) <= 'z')))
        at++;
    return at;
}

/* The path in the single braces that open at `brace`, if the data has its first name. */
static ct_text path_in_braces(const Check *check, const char *brace, const char *end) {
    const char *start = brace + 1;
    while (start < end && *start == ' ')
        start++;
    const char *name_end = skip_name(start, end), *path_end = name_end;
    while (path_end < end && *path_end == '.')
        path_end = skip_name(path_end + 1, end);
    const char *closer = path_end;
    while (closer < end && *closer == ' ')
        closer++;
    if (name_end == start || closer == end || *closer != '}')
        return (ct_text){0};
    ct_value name = make_string(start, (size_t)(name_end - start), 0);
    if (is_undefined(ct_item(check->analysis.run, check->analysis.data, name)))
        return (ct_text){0};
    return (ct_text){start, (size_t)(path_end - start)};
}

static void find_single_braces(Check *check, const Document *document, const Node *text) {
    const char *source = document->source.bytes, *start = source + text->start,
               *end = source + text->end;
    for (const char *at = start; at < end; at++) {
        if (*at != '{' || (at > start && at[-1] == '{'))
            continue;
        ct_text path = path_in_braces(check, at, end);
        if (!path.length || !has_room(check))
            continue;
        ct_fail(check->analysis.run,
                "single braces are printed as they are; for the value, write {{ %.*s }}",
                (int)path.length, path.bytes);
        ct_check_report(check, check->warnings, "single-braces", document,
                        ct_advance_place((Place){1, 1}, source, at));
    }
}

/* ---- A number that came as text ---- */

static bool spells_number(ct_value value) {
    if (!is_string(value) || !size_of(value))
        return false;
    for (const char *at = value.as.bytes; at < end_of(value); at++)
        if (*at != '-' && *at != '.' && (*at < '0' || *at > '9'))
            return false;
    return true;
}

static void warn_if_text(Check *check, const Document *document, const Node *name,
                         const Node *number, ct_value assigned) {
    ct_run *run = check->analysis.run;
    if (number->kind == NODE_SIGN)
        number = number->operand;
    if (name->kind != NODE_NAME || number->kind != NODE_CONSTANT || !is_number(number->value) ||
        !ct_map_find(run, check->analysis.found[FOUND_INPUT], name->value) ||
        ct_contains(run, assigned, name->value))
        return;
    if (!spells_number(ct_item(run, check->analysis.data, name->value)) || !has_room(check))
        return;
    ct_fail(run, "'%.*s' is compared with a number, but the data has it as text",
            STRING_ARGS(name->value));
    ct_check_report(check, check->warnings, "number-as-text", document, name->place);
}

static void find_numbers_as_text(Check *check, const Document *document, const Node *comparison,
                                 ct_value assigned) {
    const Node *left = comparison->left;
    for (const Node *relation = comparison->relations; relation; relation = relation->next) {
        warn_if_text(check, document, left, relation->operand, assigned);
        warn_if_text(check, document, relation->operand, left, assigned);
        left = relation->operand;
    }
}

/* ---- The walk ---- */

/* `assigned` collects the names that no longer have the data's value, as after `{% set n = n|int
 * %}`. */
static void visit(Check *check, const Document *document, const Node *nodes, ct_value assigned) {
    ct_run *run = check->analysis.run;
    for (const Node *node = nodes; node && has_room(check); node = node->next) {
        if (node->kind == NODE_TEXT)
            find_single_braces(check, document, node);
        if (node->kind == NODE_COMPARE)
            find_numbers_as_text(check, document, node, assigned);
        for (int i = 0; i < MOST_CHILDREN; i++)
            visit(check, document, node->children[i], assigned);
        if (node->kind == NODE_SET && node->target->kind == NODE_NAME)
            ct_put(run, assigned, node->target->value, ct_none());
    }
}

void ct_check_slips(Check *check, const Document *document) {
    if (document && document->tree)
        visit(check, document, document->tree->body, ct_map(check->analysis.run));
}
