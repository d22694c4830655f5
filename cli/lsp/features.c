/* The answers to an editor's requests. */
#include <ctype.h>

#include "cli/lsp/lsp.h"

/* The protocol's DiagnosticSeverity and SymbolKind. */
enum {
    SEVERITY_ERROR = 1,
    SEVERITY_WARNING = 2
};
enum {
    SYMBOL_MODULE = 2,
    SYMBOL_CLASS = 5,
    SYMBOL_FUNCTION = 12,
    SYMBOL_VARIABLE = 13
};

/* ---- Diagnostics ---- */

static size_t end_of_word(ct_text text, size_t start) {
    size_t end = start + (start < text.length && text.bytes[start] != '\n');
    while (end < text.length && (text.bytes[end] & 0x80 || text.bytes[end] == '_' ||
                                 isalnum((unsigned char)text.bytes[end])))
        end++;
    return end;
}

/* Finds the misspelt name on its line. Of a name with dots, only the last part need be there. */
static ct_value replacement_for(const Query *query, ct_value problem, size_t *start, size_t *end) {
    ct_run *run = query->run;
    ct_value misspelt = ct_get(run, problem, "misspelt");
    const char *wrong = ct_type_of(misspelt) == CT_STRING ? ct_to_cstring(run, misspelt) : NULL,
               *right = wrong ? ct_to_cstring(run, ct_get(run, problem, "suggestion")) : NULL;
    for (size_t shared;
         right && wrong[shared = strcspn(wrong, ".")] && strncmp(wrong, right, shared + 1) == 0;) {
        wrong += shared + 1;
        right += shared + 1;
    }
    /* A spell's name has a `*` where its key goes. */
    size_t wrong_size = right ? strcspn(wrong, "*") : 0;
    const char *at = query->text.bytes + *start,
               *found = wrong_size ? memmem(at, strcspn(at, "\n"), wrong, wrong_size) : NULL;
    if (!found)
        return ct_undefined();
    *start = (size_t)(found - query->text.bytes);
    *end = *start + wrong_size;
    return ct_borrow(right, strcspn(right, "*"), false);
}

/* What is wrong in an included template is shown at the top. */
static ct_value diagnostic_of(Query *query, ct_value problem, int severity) {
    ct_run *run = query->run;
    ct_value message = ct_get(run, problem, "message"), file = ct_get(run, problem, "file"),
             replacement = ct_undefined();
    size_t start = 0, end = 0;
    if (ct_string_is(file, query->path)) {
        start = lsp_offset_of_place(query, ct_integer_at(run, problem, "line"),
                                    ct_integer_at(run, problem, "column"));
        end = end_of_word(query->text, start);
        replacement = replacement_for(query, problem, &start, &end);
    } else {
        message = ct_format(run, "%.*s:%d: %.*s", CT_STRING_ARGS(file),
                            (int)ct_integer_at(run, problem, "line"), CT_STRING_ARGS(message));
    }
    return CT_RECORD_OF(run, "range", lsp_range(query, start, end), "severity",
                        ct_integer(severity), "code", ct_get(run, problem, "code"), "source",
                        ct_borrow_cstring("cantrip"), "message", message, "data", replacement);
}

ct_value lsp_last_error(Query *query) {
    ct_run *run = query->run;
    const ct_error *error = ct_last_error(run);
    ct_recover(run);
    ct_value diagnostics = ct_list(run);
    ct_append(run, diagnostics,
              diagnostic_of(query,
                            CT_RECORD_OF(run, "message", ct_cstring(run, error->message), "file",
                                         ct_mended_string(run, error->name, strlen(error->name)),
                                         "line", ct_integer(error->line)),
                            SEVERITY_ERROR));
    return diagnostics;
}

ct_value lsp_diagnostics(Query *query, ct_value parameters) {
    ct_run *run = query->run;
    const Project *project = &query->project;
    ct_value report = ct_check(run, query->path, query->text, &project->cli.options, project->data,
                               project->state);
    if (ct_failed(report))
        return lsp_last_error(query);
    ct_value diagnostics = ct_list(run);
    for (int severity = SEVERITY_ERROR; severity <= SEVERITY_WARNING; severity++) {
        ct_items problems =
            ct_items_at(run, report, severity == SEVERITY_ERROR ? "errors" : "warnings");
        for (size_t i = 0; i < problems.count; i++)
            ct_append(run, diagnostics, diagnostic_of(query, problems.values[i], severity));
    }
    return diagnostics;
}

static ct_value list_of(ct_run *run, ct_value item) {
    ct_value list = ct_list(run);
    ct_append(run, list, item);
    return list;
}

static size_t offset_at(const Query *query, ct_value range, const char *end) {
    return lsp_offset_of_position(query, ct_get(query->run, range, end));
}

ct_value lsp_code_actions(Query *query, ct_value parameters) {
    ct_run *run = query->run;
    ct_value actions = ct_list(run), asked = ct_get(run, parameters, "range");
    ct_items diagnostics = ct_items_of(run, lsp_diagnostics(query, parameters));
    for (const ct_value *one = diagnostics.values;
         one && one < diagnostics.values + diagnostics.count; one++) {
        ct_value range = ct_get(run, *one, "range"), text = ct_get(run, *one, "data"),
                 changes = ct_map(run);
        if (ct_type_of(text) != CT_STRING ||
            offset_at(query, range, "end") < offset_at(query, asked, "start") ||
            offset_at(query, range, "start") > offset_at(query, asked, "end"))
            continue;
        ct_put(run, changes, query->uri,
               list_of(run, CT_RECORD_OF(run, "range", range, "newText", text)));
        ct_append(run, actions,
                  CT_RECORD_OF(run, "title",
                               ct_format(run, "Change to '%.*s'", CT_STRING_ARGS(text)), "kind",
                               ct_borrow_cstring("quickfix"), "diagnostics", list_of(run, *one),
                               "edit", CT_RECORD_OF(run, "changes", changes)));
    }
    return actions;
}

/* ---- Names ---- */

static ct_value markdown(ct_run *run, ct_value text) {
    return ct_type_of(text) == CT_STRING
               ? CT_RECORD_OF(run, "kind", ct_borrow_cstring("markdown"), "value", text)
               : ct_undefined();
}

ct_value lsp_completion(Query *query, ct_value parameters) {
    ct_run *run = query->run;
    Cursor cursor = lsp_cursor_at(query, query->offset);
    ct_value items = ct_list(run), range = lsp_range(query, cursor.start, query->offset);
    ct_items names = ct_items_of(run, lsp_names_at(query, cursor));
    for (const ct_value *name = names.values; name && name < names.values + names.count; name++) {
        ct_value label = ct_get(run, *name, "label");
        ct_append(run, items,
                  CT_RECORD_OF(run, "label", label, "sortText",
                               ct_format(run, "%06d", (int)(name - names.values)), "kind",
                               ct_get(run, *name, "kind"), "detail", ct_get(run, *name, "detail"),
                               "documentation", markdown(run, ct_get(run, *name, "documentation")),
                               "textEdit", CT_RECORD_OF(run, "range", range, "newText", label)));
    }
    return items;
}

/* The name that is written at an offset; undefined if it is none that could stand there. */
static ct_value name_at(Query *query, size_t offset) {
    ct_run *run = query->run;
    Cursor cursor = lsp_cursor_at(query, offset);
    ct_items names = ct_items_of(run, lsp_names_at(query, cursor));
    for (size_t i = 0; i < names.count; i++) {
        ct_text label = ct_text_of(ct_get(run, names.values[i], "label"));
        size_t size = cursor.end - cursor.start;
        if ((size == label.length ||
             (size > label.length && ct_truth(run, ct_get(run, names.values[i], "is_prefix")))) &&
            memcmp(query->text.bytes + cursor.start, label.bytes, label.length) == 0)
            return names.values[i];
    }
    return ct_undefined();
}

ct_value lsp_hover(Query *query, ct_value parameters) {
    ct_run *run = query->run;
    ct_value name = name_at(query, query->offset), detail = ct_get(run, name, "detail"),
             summary = ct_get(run, name, "documentation");
    if (ct_type_of(detail) != CT_STRING)
        return ct_none();
    summary = ct_type_of(summary) == CT_STRING ? summary : ct_borrow_cstring("");
    return CT_RECORD_OF(run, "contents",
                        markdown(run, ct_format(run, "`%.*s`\n\n%.*s", CT_STRING_ARGS(detail),
                                                CT_STRING_ARGS(summary))));
}

ct_value lsp_signature_help(Query *query, ct_value request) {
    ct_run *run = query->run;
    int position;
    size_t opener = lsp_open_call(query, query->offset, &position);
    ct_value name = opener ? name_at(query, opener) : ct_undefined(),
             written = ct_get(run, name, "parameters"), parameters = ct_list(run);
    if (!ct_is_list(written))
        return ct_none();
    ct_items items = ct_items_of(run, written);
    for (size_t i = 0; i < items.count; i++)
        ct_append(run, parameters, CT_RECORD_OF(run, "label", items.values[i]));
    ct_value label = ct_format(run, "%.*s(%.*s)", CT_STRING_ARGS(ct_get(run, name, "label")),
                               CT_STRING_ARGS(ct_join(run, written, ", ")));
    ct_value signature =
        CT_RECORD_OF(run, "label", label, "documentation",
                     markdown(run, ct_get(run, name, "documentation")), "parameters", parameters);
    return CT_RECORD_OF(run, "signatures", list_of(run, signature), "activeSignature",
                        ct_integer(0), "activeParameter", ct_integer(position));
}

ct_value lsp_definition(Query *query, ct_value parameters) {
    ct_value location = ct_get(query->run, name_at(query, query->offset), "location");
    return ct_is_mapping(location) ? location : ct_none();
}

static int symbol_for(ct_value kind) {
    if (ct_string_is(kind, "macro"))
        return SYMBOL_FUNCTION;
    if (ct_string_is(kind, "block"))
        return SYMBOL_CLASS;
    return ct_string_is(kind, "module") ? SYMBOL_MODULE : SYMBOL_VARIABLE;
}

ct_value lsp_symbols(Query *query, ct_value parameters) {
    ct_run *run = query->run;
    ct_value symbols = ct_list(run);
    ct_items definitions = lsp_definitions(query);
    for (const ct_value *one = definitions.values;
         one && one < definitions.values + definitions.count; one++) {
        ct_value kind = ct_get(run, *one, "kind");
        int symbol = symbol_for(kind);
        bool is_outermost = (size_t)ct_integer_at(run, *one, "scope_end") == query->text.length &&
                            ct_integer_at(run, *one, "end") > 0;
        if (symbol != SYMBOL_VARIABLE || (is_outermost && ct_string_is(kind, "variable")))
            ct_append(run, symbols,
                      CT_RECORD_OF(run, "name", ct_get(run, *one, "name"), "kind",
                                   ct_integer(symbol), "range",
                                   lsp_range(query, (size_t)ct_integer_at(run, *one, "start"),
                                             (size_t)ct_integer_at(run, *one, "end")),
                                   "selectionRange", lsp_range_of_name(query, *one)));
    }
    return symbols;
}
