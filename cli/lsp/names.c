/* All that may stand at a cursor: from the table of intrinsics, the template, its data and its
 * state. */
#include <stdlib.h>
#include <unistd.h>

#include "cli/lsp/lsp.h"

/* The protocol's CompletionItemKind. */
typedef enum Kind {
    METHOD = 2,
    FUNCTION = 3,
    FIELD = 5,
    VARIABLE = 6,
    CLASS = 7,
    MODULE = 9,
    KEYWORD = 14,
    FILE_NAME = 17
} Kind;

enum {
    DEEPEST_ALIAS = 8,
    MOST_SAMPLES = 50 /* items of a list whose keys are looked at */
};

typedef struct Listing {
    Query *query;
    ct_run *run;
    Cursor cursor;
    ct_value names;         /* by their labels; the first of a label stays */
    ct_intrinsic_kind kind; /* of the rows that are being listed */
    const char *prefix;     /* that their names must have, and then lose */
} Listing;

/* Gives the name, for more to be added to; or a spare one, if its label is taken. */
static ct_value add(const Listing *listing, ct_value label, Kind kind) {
    ct_value name = CT_RECORD_OF(listing->run, "label", label, "kind", ct_integer(kind));
    if (ct_type_of(label) == CT_STRING &&
        ct_type_of(ct_item(listing->run, listing->names, label)) == CT_UNDEFINED)
        ct_put(listing->run, listing->names, label, name);
    return name;
}

static void add_words(const Listing *listing, const char *words, Kind kind) {
    for (const char *at = words; *(at += strspn(at, " ")); at += strcspn(at, " "))
        add(listing, ct_borrow(at, strcspn(at, " "), true), kind);
}

static void add_keys(const Listing *listing, ct_value mapping, Kind kind) {
    ct_entries entries =
        ct_is_mapping(mapping) ? ct_entries_of(listing->run, mapping) : (ct_entries){0};
    for (size_t i = 0; i < entries.count; i++)
        ct_set(listing->run, add(listing, entries.values[i].key, kind), "detail",
               ct_borrow_cstring(ct_type_name(entries.values[i].value)));
}

/* ---- Intrinsics ---- */

/* As a caller writes them: without the subject of a filter, a test or a method. */
static ct_value parameters_of(ct_run *run, const ct_intrinsic *row) {
    ct_value parameters = ct_list(run);
    bool has_subject = row->kind != CT_FUNCTION && row->kind < CT_SPELL;
    for (const char *at = row->parameters ? row->parameters : "", *end; *(at += strspn(at, ", "));
         at = end, has_subject = false) {
        for (end = at; *end && *end != ','; end++)
            end += *end == '\'' ? strcspn(end + 1, "'") + 1 : 0;
        if (!has_subject && *at != '/')
            ct_append(run, parameters, ct_borrow(at, (size_t)(end - at), false));
    }
    return parameters;
}

static bool is_listed(const Listing *listing, const ct_intrinsic *row) {
    bool has_shape =
        row->kind != CT_SPELL ||
        row->shape == (listing->cursor.expected == EXPECTS_PLACEHOLDER ? CT_PLACEHOLDER : CT_TAG);
    return (row->kind == CT_GLOBAL ? CT_FUNCTION : row->kind) == listing->kind && has_shape &&
           row->form != CT_FORM_INTERNAL && row->form != CT_FORM_INDEX &&
           row->form != CT_FORM_ANY_MEMBER &&
           strncmp(row->name, listing->prefix, strlen(listing->prefix)) == 0;
}

static void add_row(void *data, const ct_intrinsic *row) {
    const Listing *listing = data;
    ct_run *run = listing->run;
    const char *label = is_listed(listing, row) ? row->name + strlen(listing->prefix) : "";
    size_t length = strcspn(label, row->kind == CT_SPELL ? "*}" : ".");
    if (length == 0 || (row->kind != CT_SPELL && label[length]))
        return;
    Kind kind = row->kind == CT_GLOBAL ? VARIABLE : FUNCTION;
    ct_value name =
        add(listing, ct_borrow(label, length, false), row->kind == CT_SPELL ? CLASS : kind);
    ct_set(run, name, "detail", cli_spelling_of(run, row));
    ct_set(run, name, "documentation", ct_borrow_cstring(row->summary ? row->summary : ""));
    ct_set(run, name, "parameters", parameters_of(run, row));
    ct_set(run, name, "is_prefix", ct_boolean(label[length] == '*'));
}

static void add_rows(Listing *listing, ct_intrinsic_kind kind, const char *prefix) {
    const Cli *cli = &listing->query->project.cli;
    listing->kind = kind;
    listing->prefix = prefix ? prefix : "";
    ct_each_intrinsic(cli->engine, cli->options.dialect, add_row, listing);
}

bool lsp_is_global(Query *query, ct_value name) {
    Listing listing = {.query = query, .run = query->run, .names = ct_map(query->run)};
    add_rows(&listing, CT_FUNCTION, NULL);
    return ct_is_given(ct_item(query->run, listing.names, name));
}

/* The attributes of a spell, or the arguments of a command. */
static void add_parameters(Listing *listing, Expected owners) {
    ct_run *run = listing->run;
    ct_items rows = ct_items_of(run, lsp_names_at(listing->query, (Cursor){.expected = owners}));
    for (const ct_value *row = rows.values; row && row < rows.values + rows.count; row++) {
        ct_items parameters = ct_equal(run, ct_get(run, *row, "label"), listing->cursor.owner)
                                  ? ct_items_at(run, *row, "parameters")
                                  : (ct_items){0};
        for (size_t i = 0; i < parameters.count; i++) {
            ct_value label = ct_borrow(parameters.values[i].as.bytes,
                                       strcspn(parameters.values[i].as.bytes, "=?,*"), false);
            if (ct_text_of(label).length &&
                (owners == EXPECTS_COMMAND ||
                 !(ct_string_is(label, "body") || ct_string_is(label, "closer") ||
                   ct_string_is(label, "rest"))))
                ct_set(run, add(listing, label, FIELD), "detail", ct_get(run, *row, "detail"));
        }
    }
}

/* ---- Other templates ---- */

static ct_value start_of_file(ct_run *run, const char *path) {
    Query empty = {.run = run, .text = {"", 0}};
    const char *real_path = lsp_real_path(run, path);
    return CT_RECORD_OF(run, "uri", lsp_uri_of(run, real_path ? real_path : path), "range",
                        lsp_range(&empty, 0, 0));
}

static void add_templates(const Listing *listing) {
    ct_run *run = listing->run;
    Cli finder = listing->query->project.cli;
    finder.operand_count = 1;
    const char *folder;
    for (size_t i = 0; (folder = lsp_include_folder(&listing->query->project, i)); i++) {
        finder.operands = (char **)&folder;
        for (const Source *source = cli_find_sources(&finder); source; source = source->next)
            if (source->kind == SOURCE_TEMPLATE)
                ct_set(run,
                       add(listing, ct_mended_string(run, source->name, strlen(source->name)),
                           FILE_NAME),
                       "location", start_of_file(run, source->path));
        ct_recover(run);
    }
}

/* Makes a query for a template that this one names; false if it cannot be read. */
static bool open_other(Query *query, ct_value name, Query *other) {
    ct_run *run = query->run;
    const char *wanted = ct_is_string(name) ? ct_to_cstring(run, name) : NULL;
    ct_source source = {0};
    bool is_read = wanted && lsp_load(run, query, wanted, &source) &&
                   lsp_open_file(query, source.label, other);
    ct_recover(run);
    return is_read;
}

/* ---- The template's own names ---- */

ct_items lsp_definitions(Query *query) {
    if (ct_type_of(query->definitions) == CT_UNDEFINED)
        query->definitions =
            ct_definitions(query->run, query->path, query->text, &query->project.cli.options);
    return ct_is_list(query->definitions) ? ct_items_of(query->run, query->definitions)
                                          : (ct_items){0};
}

ct_value lsp_range_of_name(Query *query, ct_value definition) {
    ct_run *run = query->run;
    ct_text text = query->text;
    ct_text name = ct_text_of(ct_get(run, definition, "name"));
    size_t start = lsp_offset_of_place(query, ct_integer_at(run, definition, "line"),
                                       ct_integer_at(run, definition, "column"));
    const char *found = memmem(text.bytes + start, text.length - start, name.bytes, name.length);
    start = found ? (size_t)(found - text.bytes) : start;
    return lsp_range(query, start, start + name.length);
}

static void add_definition(const Listing *listing, Query *home, ct_value definition,
                           ct_value label) {
    ct_run *run = listing->run;
    ct_value parameters = ct_get(run, definition, "parameters"),
             kind = ct_get(run, definition, "kind");
    Kind plain_kind = ct_string_is(kind, "module") ? MODULE : VARIABLE;
    ct_value name = add(listing, label, ct_is_list(parameters) ? FUNCTION : plain_kind);
    ct_set(run, name, "detail",
           ct_is_list(parameters) ? ct_format(run, "%.*s(%.*s)", CT_STRING_ARGS(label),
                                              CT_STRING_ARGS(ct_join(run, parameters, ", ")))
                                  : kind);
    ct_set(run, name, "parameters", ct_is_list(parameters) ? parameters : ct_none());
    /* Finding a line takes time, and only the name under the cursor needs its own. */
    if (!ct_equal(run, label,
                  ct_borrow(listing->query->text.bytes + listing->cursor.start,
                            listing->cursor.end - listing->cursor.start, false)))
        return;
    ct_set(run, name, "location",
           CT_RECORD_OF(run, "uri", home->uri, "range", lsp_range_of_name(home, definition)));
}

/* Adds what another template exports, or its blocks: all of them, or one under a new label. */
static void add_from_other(const Listing *listing, ct_value template, bool wants_blocks,
                           ct_value only, ct_value label) {
    ct_run *run = listing->run;
    Query other;
    ct_items definitions =
        open_other(listing->query, template, &other) ? lsp_definitions(&other) : (ct_items){0};
    for (const ct_value *one = definitions.values;
         one && one < definitions.values + definitions.count; one++) {
        ct_value name = ct_get(run, *one, "name"), kind = ct_get(run, *one, "kind");
        bool is_exported = (size_t)ct_integer_at(run, *one, "scope_end") == other.text.length &&
                           (ct_string_is(kind, "macro") || ct_string_is(kind, "variable"));
        if ((wants_blocks ? ct_string_is(kind, "block") : is_exported) &&
            (ct_type_of(only) != CT_STRING || ct_equal(run, only, name)))
            add_definition(listing, &other, *one, ct_type_of(only) == CT_STRING ? label : name);
    }
}

static bool is_in_scope(ct_run *run, ct_value definition, size_t offset) {
    ct_value kind = ct_get(run, definition, "kind");
    return !ct_string_is(kind, "block") && !ct_string_is(kind, "parent") &&
           offset <= (size_t)ct_integer_at(run, definition, "scope_end") &&
           (offset >= (size_t)ct_integer_at(run, definition, "start") ||
            ct_string_is(kind, "macro"));
}

/* The latest come first, since they hide the others. */
static void add_variables(const Listing *listing) {
    ct_run *run = listing->run;
    ct_items definitions = lsp_definitions(listing->query);
    for (size_t i = definitions.count; i-- > 0;) {
        ct_value definition = definitions.values[i], name = ct_get(run, definition, "name"),
                 original = ct_get(run, definition, "original");
        if (!is_in_scope(run, definition, listing->cursor.start))
            continue;
        if (ct_type_of(original) == CT_STRING)
            add_from_other(listing, ct_get(run, definition, "template"), false, original, name);
        add_definition(listing, listing->query, definition, name);
    }
}

/* A block's definition is the one in the parent, if there is one. */
static void add_blocks(const Listing *listing) {
    ct_items definitions = lsp_definitions(listing->query);
    for (const ct_value *one = definitions.values;
         one && one < definitions.values + definitions.count; one++) {
        ct_value kind = ct_get(listing->run, *one, "kind"),
                 name = ct_get(listing->run, *one, "name");
        if (ct_string_is(kind, "parent"))
            add_from_other(listing, name, true, ct_undefined(), ct_undefined());
        else if (ct_string_is(kind, "block"))
            add_definition(listing, listing->query, *one, name);
    }
}

/* ---- Members ---- */

/* The definition of a path's first name that holds at an offset, and was begun before it. */
static ct_value root_definition(Query *query, ct_value path, size_t offset) {
    ct_value root = ct_borrow(path.as.bytes, strcspn(path.as.bytes, ".["), false);
    ct_items definitions = lsp_definitions(query);
    for (size_t i = definitions.count; i-- > 0;)
        if (is_in_scope(query->run, definitions.values[i], offset) &&
            (size_t)ct_integer_at(query->run, definitions.values[i], "start") < offset &&
            ct_equal(query->run, ct_get(query->run, definitions.values[i], "name"), root))
            return definitions.values[i];
    return ct_undefined();
}

/* The same path, from the data and not from a variable; NULL if it does not lead there. */
static const char *resolve(Query *query, const char *path, size_t offset) {
    ct_run *run = query->run;
    for (int depth = 0; path && depth < DEEPEST_ALIAS; depth++) {
        ct_value definition = root_definition(query, ct_borrow_cstring(path), offset),
                 source = ct_get(run, definition, "path");
        if (!ct_is_mapping(definition))
            return path;
        path = ct_type_of(source) == CT_STRING
                   ? ct_to_cstring(run, ct_format(run, "%.*s%s", CT_STRING_ARGS(source),
                                                  path + strcspn(path, ".[")))
                   : NULL;
        offset = (size_t)ct_integer_at(run, definition, "start");
    }
    return NULL;
}

static void add_methods(Listing *listing, ct_value value) {
    bool is_any = ct_type_of(value) <= CT_NONE;
    if (is_any || ct_type_of(value) == CT_STRING)
        add_rows(listing, CT_STRING_METHOD, NULL);
    if (is_any || ct_is_list(value))
        add_rows(listing, CT_LIST_METHOD, NULL);
    if (is_any || ct_is_mapping(value))
        add_rows(listing, CT_MAP_METHOD, NULL);
}

/* Adds the keys of all that the rest of a path leads to, and gives one such value. */
static ct_value add_keys_at(const Listing *listing, ct_value value, const char *path) {
    ct_run *run = listing->run;
    path += *path == '.';
    if (*path == '\0')
        add_keys(listing, value, FIELD);
    if (*path == '\0' || !(*path == '[' ? ct_is_list(value) : ct_is_mapping(value)))
        return *path ? ct_undefined() : value;
    if (*path != '[')
        return add_keys_at(listing,
                           ct_item(run, value, ct_borrow(path, strcspn(path, ".["), false)),
                           path + strcspn(path, ".["));
    ct_items items = ct_items_of(run, value);
    ct_value found = ct_undefined();
    for (size_t i = 0; i < items.count && i < MOST_SAMPLES; i++) {
        ct_value one = add_keys_at(listing, items.values[i], path + 1 + (path[1] == ']'));
        found = ct_is_given(found) ? found : one;
    }
    return found;
}

/* False if the path is none of the agent language's. */
static bool add_state(Listing *listing, const char *path) {
    ct_run *run = listing->run;
    ct_value state = listing->query->project.state, nodes = ct_get(run, state, "nodes");
    bool is_short = strcmp(path, "space") == 0 || strcmp(path, "chat_room") == 0;
    int64_t count = ct_length(run, listing->names);
    add_rows(listing, CT_FUNCTION,
             ct_to_cstring(run, ct_format(run, "%s%s.", is_short ? "sys." : "", path)));
    if (strcmp(path, "role") == 0) {
        add_keys(listing, nodes, MODULE);
    } else if (strncmp(path, "role.", 5) == 0 && ct_is_mapping(ct_get(run, nodes, path + 5))) {
        add_words(listing, "output round var", FIELD);
        add_keys(listing, ct_get(run, ct_get(run, nodes, path + 5), "tools"), FIELD);
    } else if (is_short || strncmp(path, "sys.", 4) == 0 || strcmp(path, "role.input") == 0) {
        add_keys_at(listing, state, is_short ? path : strchr(path, '.'));
    }
    return ct_length(run, listing->names) > count;
}

static void add_members(Listing *listing) {
    ct_run *run = listing->run;
    const char *written = ct_to_cstring(run, listing->cursor.owner);
    if (!written)
        return;
    ct_value definition =
        root_definition(listing->query, ct_borrow_cstring(written), listing->cursor.start);
    const char *path = *written ? resolve(listing->query, written, listing->cursor.start) : NULL;
    if (ct_string_is(ct_get(run, definition, "kind"), "module"))
        add_from_other(listing, ct_get(run, definition, "template"), false, ct_undefined(),
                       ct_undefined());
    else if (strcmp(written, "loop") == 0)
        add_words(listing,
                  "index index0 revindex revindex0 first last length cycle depth depth0 previtem "
                  "nextitem changed",
                  FIELD);
    else if (!path || !add_state(listing, path))
        add_methods(listing, path ? add_keys_at(listing, listing->query->project.data, path)
                                  : ct_undefined());
}

/* ---- The whole ---- */

static void add_statements(const Listing *listing) {
    ct_dialect dialect = listing->query->project.cli.options.dialect;
    add_words(listing,
              "if elif else endif for endfor break continue set endset with endwith macro endmacro "
              "call endcall filter endfilter "
              "block endblock extends include import from raw endraw autoescape endautoescape",
              KEYWORD);
    add_words(listing, dialect == CT_DIALECT_CHAT ? "generation endgeneration" : "do", KEYWORD);
    add_words(listing,
              dialect == CT_DIALECT_AGENT ? "message endmessage messages optional endoptional" : "",
              KEYWORD);
}

static void add_placeholders(Listing *listing) {
    ct_run *run = listing->run;
    ct_value nodes = ct_get(run, listing->query->project.state, "nodes");
    ct_items names = ct_is_mapping(nodes) ? ct_items_of(run, nodes) : (ct_items){0};
    add_rows(listing, CT_SPELL, "{");
    for (size_t i = 0; i < 2 * names.count; i++)
        add(listing,
            ct_format(run, "%.*s.%s", CT_STRING_ARGS(names.values[i / 2]), i % 2 ? "输入" : "输出"),
            MODULE);
}

ct_value lsp_names_at(Query *query, Cursor cursor) {
    static const ct_intrinsic_kind kinds[] = {[EXPECTS_FILTER] = CT_FILTER,
                                              [EXPECTS_TEST] = CT_TEST,
                                              [EXPECTS_SPELL] = CT_SPELL,
                                              [EXPECTS_COMMAND] = CT_COMMAND};
    ct_run *run = query->run;
    Listing listing = {.query = query, .run = run, .cursor = cursor, .names = ct_map(run)};
    switch (cursor.expected) {
    case EXPECTS_VALUE:
        add_variables(&listing);
        add_keys(&listing, query->project.data, VARIABLE);
        add_rows(&listing, CT_FUNCTION, NULL);
        add_keys(&listing, ct_get(run, query->project.state, "nodes"), MODULE);
        break;
    case EXPECTS_STATEMENT:
        add_statements(&listing);
        break;
    case EXPECTS_MEMBER:
        add_members(&listing);
        break;
    case EXPECTS_TEMPLATE:
        add_templates(&listing);
        break;
    case EXPECTS_BLOCK:
        add_blocks(&listing);
        break;
    case EXPECTS_PLACEHOLDER:
        add_placeholders(&listing);
        break;
    case EXPECTS_ATTRIBUTE:
        add_parameters(&listing, EXPECTS_SPELL);
        break;
    case EXPECTS_ARGUMENT:
        add_parameters(&listing, EXPECTS_COMMAND);
        break;
    case EXPECTS_NOTHING:
        break;
    default:
        add_rows(&listing, kinds[cursor.expected], NULL);
    }
    ct_entries entries = ct_entries_of(run, listing.names);
    ct_value names = ct_list(run);
    for (size_t i = 0; i < entries.count; i++)
        ct_append(run, names, entries.values[i].value);
    return names;
}
