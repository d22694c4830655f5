/* "Find references" and "rename". The library says which places in one template mean the same
 * thing. Here those symbols are joined across the templates of a project, along their includes,
 * imports and parents. */
#include <ctype.h>

#include "cli/lsp/lsp.h"

typedef struct File {
    struct File *next;
    Query page;
    const char *real_path;
    ct_value found; /* what `ct_references` gives for the name */
    /* Whether it, or a template that it loads, takes the name from its includer; has a variable of
     * that name at its top level; and has such a block. */
    bool reads_context, has_variable, has_block;
    ct_value places; /* by their offsets, its mentions of the symbol under the cursor */
} File;

typedef struct Search {
    Query *query;
    ct_run *run;
    File *first, **last; /* the first is the query's own */
    ct_value files;      /* by their real paths */
    ct_value leaders;    /* for a symbol that was joined to another, that other */
} Search;

static const ct_class file_class = {.name = "file"};

/* ---- The files ---- */

/* NULL if there is no such file. One that is new is added to the search. */
static File *file_at(Search *search, const char *path) {
    ct_run *run = search->run;
    const char *real_path = path ? lsp_real_path(run, path) : NULL;
    if (!real_path)
        return NULL;
    ct_value key = ct_mended_string(run, real_path, strlen(real_path));
    File *file = ct_self(ct_item(run, search->files, key), &file_class);
    if (file || !(file = ct_allocate(run, sizeof *file)))
        return file;
    *file = (File){.page = *search->query, .real_path = real_path};
    if (search->first && !lsp_open_file(search->query, real_path, &file->page))
        return NULL;
    ct_put(run, search->files, key, ct_object(run, &file_class, file));
    *search->last = file;
    search->last = &file->next;
    return file;
}

static void add_folder(Search *search, const char *folder) {
    Cli finder = search->query->project.cli;
    finder.operands = (char **)&folder;
    finder.operand_count = 1;
    for (const Source *source = cli_find_sources(&finder); source; source = source->next)
        if (source->kind == SOURCE_TEMPLATE)
            file_at(search, source->path);
}

static const char *folder_above(ct_run *run, const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? ct_to_cstring(run, ct_format(run, "%.*s", (int)(slash - path), path)) : NULL;
}

static void add_files(Search *search) {
    const Query *query = search->query;
    const Project *project = &query->project;
    file_at(search, query->path);
    for (const Document *document = query->documents; document; document = document->next)
        file_at(search, document->real_path);
    if (query->path[0] != '/')
        return; /* it has never been saved */
    add_folder(search,
               project->file ? folder_above(search->run, project->file) : project->include_folder);
    for (size_t i = 0; project->cli.option[OPTION_INCLUDE] && lsp_include_folder(project, i); i++)
        add_folder(search, lsp_include_folder(project, i));
}

static File *file_in(Search *search, const char *folder, ct_value name) {
    ct_value path = ct_format(search->run, "%s/%.*s", folder, CT_STRING_ARGS(name));
    return file_at(search, ct_to_cstring(search->run, path));
}

/* The file that a template means by a name. Without folders for includes, the name starts at the
 * folder that `compile` is given, which is the template's own or one above it in the project. */
static File *file_named(Search *search, const File *file, ct_value name) {
    const Project *project = &search->query->project;
    File *found = NULL;
    if (project->cli.option[OPTION_INCLUDE]) {
        for (size_t i = 0; !found && lsp_include_folder(project, i); i++)
            found = file_in(search, lsp_include_folder(project, i), name);
        return found;
    }
    size_t top = project->file ? strlen(project->file) - strlen("/" PROJECT_FILE) : SIZE_MAX;
    for (const char *folder = folder_above(search->run, file->real_path); folder && !found;
         folder = strlen(folder) > top ? folder_above(search->run, folder) : NULL)
        found = file_in(search, folder, name);
    return found;
}

/* ---- Symbols ---- */

static ct_value leader_of(const Search *search, const File *file, ct_value symbol) {
    ct_run *run = search->run;
    ct_value key = ct_format(run, "%p %.*s", (const void *)file, CT_STRING_ARGS(symbol));
    for (ct_value next; ct_is_string(next = ct_item(run, search->leaders, key));)
        key = next;
    return key;
}

static void join(const Search *search, const File *file, ct_value symbol, const File *other,
                 const char *others_symbol) {
    ct_value one = leader_of(search, file, symbol);
    ct_value leader = leader_of(search, other, ct_borrow_cstring(others_symbol));
    if (!ct_equal(search->run, one, leader))
        ct_put(search->run, search->leaders, one, leader);
}

static bool raise_flag(bool *flag, bool value) {
    bool is_new = value && !*flag;
    *flag |= value;
    return is_new;
}

/* Joins what one include, import or parent shares. True if that changed one of the file's flags. */
static bool follow_load(Search *search, File *file, ct_value load) {
    ct_run *run = search->run;
    const File *other = ct_self(ct_get(run, load, "file"), &file_class);
    if (!other)
        return false;
    ct_value how = ct_get(run, load, "how"), symbol = ct_get(run, load, "symbol");
    bool imports = ct_string_is(how, "import"), extends = ct_string_is(how, "extends");
    if (imports || other->reads_context || (extends && other->has_variable))
        join(search, file, symbol, other, "top");
    if (extends && other->has_block)
        join(search, file, ct_borrow_cstring("block"), other, "block");
    bool passes_on = !imports && ct_string_is(symbol, "top") && other->reads_context;
    bool has_changed = raise_flag(&file->reads_context, passes_on);
    has_changed |= raise_flag(&file->has_variable, extends && other->has_variable);
    has_changed |= raise_flag(&file->has_block, extends && other->has_block);
    return has_changed;
}

/* Gives a mention or a load the `file` that its `template` names. */
static void resolve(Search *search, File *file, ct_value record) {
    ct_value name = ct_get(search->run, record, "template");
    File *other = ct_is_string(name) ? file_named(search, file, name) : file;
    if (other)
        ct_set(search->run, record, "file", ct_object(search->run, &file_class, other));
}

static void study(Search *search, File *file, ct_value name) {
    ct_run *run = search->run;
    ct_value found = ct_references(run, file->real_path, file->page.text,
                                   &search->query->project.cli.options, name);
    /* A file that cannot be parsed at all, such as a picture, is no template. */
    file->found = ct_failed(found) ? ct_map(run) : found;
    file->reads_context = ct_truth(run, ct_get(run, file->found, "reads_context"));
    file->has_variable = file->has_block = false;
    ct_items mentions = ct_items_at(run, file->found, "mentions");
    for (size_t i = 0; i < mentions.count; i++) {
        resolve(search, file, mentions.values[i]);
        if (ct_is_string(ct_get(run, mentions.values[i], "template")))
            continue;
        file->has_variable |= ct_string_is(ct_get(run, mentions.values[i], "symbol"), "top");
        file->has_block |= ct_string_is(ct_get(run, mentions.values[i], "symbol"), "block");
    }
    ct_items loads = ct_items_at(run, file->found, "loads");
    for (size_t i = 0; i < loads.count; i++)
        resolve(search, file, loads.values[i]);
}

static void join_all(Search *search, ct_value name) {
    search->leaders = ct_map(search->run);
    for (File *file = search->first; file; file = file->next)
        study(search, file, name);
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (File *file = search->first; file; file = file->next) {
            ct_items loads = ct_items_at(search->run, file->found, "loads");
            for (size_t i = 0; i < loads.count; i++)
                has_changed |= follow_load(search, file, loads.values[i]);
        }
    }
}

static ct_value symbol_of(const Search *search, ct_value mention) {
    return leader_of(search, ct_self(ct_get(search->run, mention, "file"), &file_class),
                     ct_get(search->run, mention, "symbol"));
}

static size_t start_of(ct_run *run, ct_value mention) {
    return (size_t)ct_integer_at(run, mention, "start");
}

/* Sets each file's `places`, for the name that starts at an offset of the first. False if that is
 * no variable, macro or block. */
static bool find_places(Search *search, ct_value name, size_t start) {
    ct_run *run = search->run;
    join_all(search, name);
    ct_value wanted = ct_undefined();
    ct_items own = ct_items_at(run, search->first->found, "mentions");
    for (size_t i = 0; i < own.count; i++)
        if (start_of(run, own.values[i]) == start)
            wanted = symbol_of(search, own.values[i]);
    for (File *file = search->first; file; file = file->next) {
        file->places = ct_map(run);
        ct_items mentions = ct_items_at(run, file->found, "mentions");
        for (size_t i = 0; i < mentions.count && ct_is_string(wanted); i++)
            if (ct_equal(run, symbol_of(search, mentions.values[i]), wanted))
                ct_put(run, file->places, ct_get(run, mentions.values[i], "start"),
                       mentions.values[i]);
    }
    return ct_is_string(wanted);
}

/* The offsets of a file's places, in order. */
static ct_items starts_in(ct_run *run, const File *file) {
    ct_arguments arguments = {.values = &file->places, .count = 1};
    return ct_items_of(run, ct_call_intrinsic(run, CT_FILTER, "sort", &arguments));
}

/* ---- The requests ---- */

static bool is_name_byte(char byte) {
    return (byte & 0x80) || byte == '_' || isalnum((unsigned char)byte);
}

/* The word at the request's position, and in `*start` where that starts. */
static ct_value word_at(const Query *query, size_t *start) {
    const char *text = query->text.bytes;
    size_t end = *start = query->offset;
    while (*start > 0 && is_name_byte(text[*start - 1]))
        --*start;
    while (is_name_byte(text[end]))
        end++;
    return ct_borrow(text + *start, end - *start, false);
}

static bool start_search(Search *search, Query *query, ct_value name, size_t start) {
    *search = (Search){.query = query, .run = query->run, .files = ct_map(query->run)};
    search->last = &search->first;
    add_files(search);
    return search->first && !ct_has_failed(query->run) && find_places(search, name, start);
}

static ct_value range_at(File *file, ct_value start, ct_value name) {
    size_t offset = (size_t)start.as.integer;
    return lsp_range(&file->page, offset, offset + ct_text_of(name).length);
}

ct_value lsp_references(Query *query, ct_value parameters) {
    ct_run *run = query->run;
    size_t start;
    ct_value name = word_at(query, &start), locations = ct_list(run);
    ct_value wants_definitions =
        ct_get(run, ct_get(run, parameters, "context"), "includeDeclaration");
    bool skips_definitions = ct_is_given(wants_definitions) && !ct_truth(run, wants_definitions);
    Search search;
    if (!start_search(&search, query, name, start))
        return locations;
    for (File *file = search.first; file; file = file->next) {
        ct_items starts = starts_in(run, file);
        for (size_t i = 0; i < starts.count; i++) {
            ct_value mention = ct_item(run, file->places, starts.values[i]);
            if (!skips_definitions || !ct_truth(run, ct_get(run, mention, "defines")))
                ct_append(run, locations,
                          CT_RECORD_OF(run, "uri", file->page.uri, "range",
                                       range_at(file, starts.values[i], name)));
        }
    }
    return locations;
}

static bool is_defined(const Search *search) {
    for (const File *file = search->first; file; file = file->next) {
        ct_entries places = ct_entries_of(search->run, file->places);
        for (size_t i = 0; i < places.count; i++)
            if (ct_truth(search->run, ct_get(search->run, places.values[i].value, "defines")))
                return true;
    }
    return false;
}

/* Renames the places in the search's copy of a file. Gives the offsets that they then have. */
static ct_value rewrite(ct_run *run, File *file, ct_value old_name, ct_value new_name) {
    ct_items starts = starts_in(run, file);
    ct_text text = file->page.text;
    ct_value parts = ct_list(run), new_starts = ct_map(run);
    size_t copied = 0, written = 0;
    for (size_t i = 0; i < starts.count; i++) {
        size_t start = (size_t)starts.values[i].as.integer;
        ct_append(run, parts, ct_borrow(text.bytes + copied, start - copied, false));
        ct_append(run, parts, new_name);
        written += start - copied;
        ct_put(run, new_starts, ct_integer((int64_t)written), ct_none());
        written += ct_text_of(new_name).length;
        copied = start + ct_text_of(old_name).length;
    }
    if (starts.count) {
        ct_append(run, parts, ct_borrow(text.bytes + copied, text.length - copied, false));
        file->page.text = ct_text_of(ct_join(run, parts, ""));
    }
    return new_starts;
}

/* A rename keeps the meaning if the same places, and no others, are one symbol afterwards. */
static bool keeps_meaning(Search *search, ct_value old_name, ct_value new_name) {
    ct_run *run = search->run;
    ct_value expected = ct_list(run);
    for (File *file = search->first; file; file = file->next)
        ct_append(run, expected, rewrite(run, file, old_name, new_name));
    ct_items files = ct_items_of(run, expected);
    ct_entries own = files.count ? ct_entries_of(run, files.values[0]) : (ct_entries){0};
    if (!own.count || !find_places(search, new_name, (size_t)own.values[0].key.as.integer))
        return false;
    const File *file = search->first;
    for (size_t i = 0; i < files.count; i++, file = file->next) {
        ct_items starts = starts_in(run, file);
        if ((int64_t)starts.count != ct_length(run, files.values[i]))
            return false;
        for (size_t j = 0; j < starts.count; j++)
            if (ct_type_of(ct_item(run, files.values[i], starts.values[j])) == CT_UNDEFINED)
                return false;
    }
    return true;
}

static bool is_built_in(Query *query, ct_value name) {
    static const char *const special[] = {"loop", "self", "super", "caller", "varargs", "kwargs"};
    for (size_t i = 0; i < sizeof special / sizeof *special; i++)
        if (ct_string_is(name, special[i]))
            return true;
    return lsp_is_global(query, name);
}

ct_value lsp_rename(Query *query, ct_value parameters) {
    ct_run *run = query->run;
    size_t start;
    ct_value name = word_at(query, &start), new_name = ct_string_at(run, parameters, "newName");
    Search search;
    if (!start_search(&search, query, name, start))
        return ct_fail(run, "only a variable, a macro or a block can be renamed");
    if (!is_defined(&search) && is_built_in(query, name))
        return ct_fail(run, "'%.*s' is built in, and cannot be renamed", CT_STRING_ARGS(name));
    ct_value changes = ct_map(run);
    for (File *file = search.first; file; file = file->next) {
        ct_items starts = starts_in(run, file);
        if (starts.count == 0)
            continue;
        if (ct_truth(run, ct_get(run, file->found, "has_errors")))
            return ct_fail(run, "%s has a syntax error, which may hide a use of '%.*s'",
                           file->real_path, CT_STRING_ARGS(name));
        ct_value edits = ct_list(run);
        for (size_t i = 0; i < starts.count; i++)
            ct_append(run, edits,
                      CT_RECORD_OF(run, "range", range_at(file, starts.values[i], name), "newText",
                                   new_name));
        ct_put(run, changes, file->page.uri, edits);
    }
    if (!keeps_meaning(&search, name, new_name))
        return ct_fail(run, "'%.*s' is no valid name, or already means something else there",
                       CT_STRING_ARGS(new_name));
    return CT_RECORD_OF(run, "changes", changes);
}
