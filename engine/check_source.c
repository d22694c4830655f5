/* All the errors in a source. The parser stops at the first, so the tag that holds it is replaced
 * by a harmless one of the same kind and size, and the source is parsed again. */
#include "engine/check.h"

#include "engine/engine.h"
#include "runtime/access.h"
#include "runtime/scan.h"
#include "runtime/text.h"
#include "runtime/unicode.h"

enum {
    MOST_ERRORS = 20,
    SHORTEST_NEAR_MISS = 5
};

static size_t offset_of(ct_text source, Place place) {
    size_t offset = 0, column = place.column - 1;
    for (uint32_t line = 1; line < place.line && offset < source.length; offset++)
        line += source.bytes[offset] == '\n';
    return offset + ct_scan_code_points(source.bytes + offset, source.length - offset, &column);
}

/* Each character becomes one space, so that later columns stay right. */
static char *blank(char *target, const char *start, const char *end, const char *words) {
    for (const char *at = start; at < end; at++)
        if (!is_continuation(*at))
            *target++ = *at == '\n' ? '\n' : *words ? *words++ : ' ';
    return *words ? NULL : target;
}

static const char *harmless_form(const char *inside) {
    static const char *const forms[] = {"if 0",      "elif 0",   "for _ in 0", "macro _()",
                                        "call _()",  "filter e", "with",       "autoescape 0",
                                        "message 0", "else",     "endif",      "endfor"};
    inside += strspn(inside, "-+ \t\n");
    size_t length = strspn(inside, "abcdefghijklmnopqrstuvwxyz");
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        if (strcspn(forms[i], " ") == length && strncmp(forms[i], inside, length) == 0)
            return forms[i];
    if (length == 3 && strncmp(inside, "set", 3) == 0 && inside[strcspn(inside, "=%")] != '=')
        return "set _";
    /* Leaving out the end of a block would only give more errors. */
    return strncmp(inside, "end", 3) == 0 || strncmp(inside, "block", 5) == 0 ? NULL : "print";
}

/* The source with the fault at `offset` taken out; NULL bytes if it cannot be. `*mended` is where
 * the change ends. */
static ct_text mend(ct_run *run, ct_text source, size_t offset, size_t *mended) {
    const char *text = source.bytes, *limit = text + source.length, *fault = text + offset,
               *start = fault;
    while (start > text && !(start[0] == '{' && (start[1] == '{' || start[1] == '%')))
        start--;
    const char *end =
        *start == '{' ? ct_find(start, (size_t)(limit - start), start[1] == '%' ? "%}" : "}}", 2)
                      : NULL;
    const char *words = "";
    if (end && end + 2 > fault && end >= start + 2) {
        words = start[1] == '{' ? "0" : harmless_form(start + 2);
        start += 2;
    } else {
        start = fault;
        end = fault + (*fault == '<');
    }
    char *copy = allocate(run, source.length + 1);
    char *rest = copy && words && end > start
                     ? blank(mempcpy(copy, text, (size_t)(start - text)), start, end, words)
                     : NULL;
    if (!rest)
        return (ct_text){0};
    *mended = (size_t)(rest - copy);
    char *copy_end = mempcpy(rest, end, (size_t)(limit - end));
    *copy_end = '\0';
    return (ct_text){copy, (size_t)(copy_end - copy)};
}

/* `{{ name | uper }}` names two nodes, unless the data has `name`. */
static void warn_of_filters(Check *check, const Document *document, const Node *member) {
    ct_run *run = check->analysis.run;
    for (; member->kind == NODE_FILTER && !run->failed; member = member->child[0]) {
        Suggestion suggestion = {.wanted = member->value};
        ct_registry_suggest(run->registry, CT_FILTER, CT_DIALECT_AGENT, &suggestion);
        if (!is_string(suggestion.best) || suggestion.distance == 0 ||
            !is_undefined(ct_item(run, check->nodes, member->value)))
            continue;
        ct_fail(run, "'%.*s' is no filter, so it is taken for a node", STRING_ARGS(member->value));
        ct_error_suggest(run, &suggestion);
        ct_check_report(check, check->warnings, document, member->place);
    }
}

/* A filter in a branch fails only when it is reached, and is a mistake all the same. */
static void find_unknown_rows(Check *check, const Document *document, const Node *nodes) {
    ct_run *run = check->analysis.run;
    ct_dialect dialect = check->analysis.options.dialect;
    for (const Node *node = nodes; node && !run->failed; node = node->next) {
        if (node->kind == NODE_PRINT && node->child[0] &&
            ct_joint_of(&check->analysis, node->child[0])) {
            warn_of_filters(check, document, node->child[0]);
            continue;
        }
        for (int i = 0; i < MOST_CHILDREN; i++)
            find_unknown_rows(check, document, node->child[i]);
        ct_intrinsic_kind kind = node->kind == NODE_TEST ? CT_TEST : CT_FILTER;
        if ((node->kind == NODE_FILTER || node->kind == NODE_TEST) &&
            !ct_registry_find(run->registry, kind, node->value, dialect)) {
            ct_fail_unknown(run, CT_ERROR_SYNTAX, kind, node->value, dialect);
            ct_check_report(check, check->errors, document, node->place);
        }
    }
}

/* A name with the `*` of a row's name in the place of its own key. */
static ct_value as_pattern(ct_run *run, ct_value name) {
    const char *dot = memchr(name.as.bytes, '.', size_of(name));
    if (!dot)
        return name;
    if (name.as.bytes[0] == '{')
        return ct_concatenate(run, (ct_value[]){LITERAL("{*"), substring(name, dot, end_of(name))},
                              2);
    return ct_concatenate(run,
                          (ct_value[]){substring(name, name.as.bytes, dot),
                                       name.as.bytes[0] == '$' ? LITERAL(".*$") : LITERAL(".*")},
                          2);
}

static void warn_of_near_miss(Check *check, const Document *document, ct_value name) {
    ct_run *run = check->analysis.run;
    Suggestion suggestion = {.wanted = as_pattern(run, name)};
    if (size_of(name) < SHORTEST_NEAR_MISS ||
        name.as.bytes[-1 + (name.as.bytes == document->source.bytes)] == '/' || run->failed)
        return;
    ct_registry_suggest(run->registry, CT_SPELL, check->analysis.options.dialect, &suggestion);
    const Binding *near = is_string(suggestion.best)
                              ? ct_registry_find(run->registry, CT_SPELL, suggestion.best,
                                                 check->analysis.options.dialect)
                              : NULL;
    /* With a letter more, an everyday word is most often just its plural. */
    if (!near || suggestion.distance > 1 + (size_of(name) > 8) ||
        (has_trait(near, CT_EVERYDAY) && size_of(name) > size_of(near->name)))
        return;
    bool is_tag = near->row->shape == CT_TAG;
    ct_fail(run, "'%.*s' is no spell, so it stays as text", STRING_ARGS(name));
    ct_error_suggest(run, &suggestion);
    ct_check_report(
        check, check->warnings, document,
        ct_advance_place((Place){1, 1}, document->source.bytes, name.as.bytes - is_tag));
}

static void find_near_misses(Check *check, const Document *document) {
    ct_run *run = check->analysis.run;
    ct_value seen = ct_map(run);
    for (const Node *tag = document->tree->child[1]; tag && !run->failed; tag = tag->next)
        if (!ct_contains(run, seen, tag->value) && ct_put(run, seen, tag->value, ct_none()))
            warn_of_near_miss(check, document, tag->value);
}

static bool compiles(Check *check, const Document *document, ct_text source) {
    Program *program =
        ct_compile_source(check->analysis.run, document->name, source, &check->analysis.options);
    ct_template_release(program);
    return program != NULL;
}

Document *ct_check_source(Check *check, const char *name, ct_text source) {
    ct_run *run = check->analysis.run;
    const ct_options *options = &check->analysis.options;
    Document *document = allocate(run, sizeof *document);
    if (!document)
        return NULL;
    *document = (Document){.name = name, .source = source, .written = source};
    /* What an encrypted template reads is part of its secret. */
    if (ct_ciphertext_of(source, options).bytes) {
        if (!compiles(check, document, source))
            ct_check_report(check, check->errors, document, (Place){0});
        return document;
    }
    ct_options whole = *options;
    whole.keep_trailing_newline = true;
    size_t mended = 0;
    for (int errors = 0; source.bytes && errors < MOST_ERRORS && !run->failed; errors++) {
        document->tree = ct_parse(run, name, &source, &whole);
        document->source = source;
        document->written = errors ? document->written : source;
        Place place = {run->failure.error.line, run->failure.error.column};
        /* A fault in the tag that was just replaced would be of our own making. */
        if (run->failed && is_recoverable(run) && place.line && offset_of(source, place) < mended) {
            ct_recover(run);
            break;
        }

        if (document->tree) {
            find_unknown_rows(check, document, document->tree->child[0]);
            if (compiles(check, document, source))
                break;
        }
        place = (Place){run->failure.error.line, run->failure.error.column};
        bool is_syntax = run->failure.error.kind == CT_ERROR_SYNTAX &&
                         !strstr(run->failure.message, "is never closed; expected {%");
        ct_check_report(check, check->errors, document, place);
        source = is_syntax && place.line ? mend(run, source, offset_of(source, place), &mended)
                                         : (ct_text){0};
    }
    if (document->tree)
        find_near_misses(check, document);
    return document;
}
