/* The language server. It keeps only the open documents' texts, and works each answer out anew. */
#ifndef CT_CLI_LSP_LSP_H
#define CT_CLI_LSP_LSP_H

#include <string.h>

#include "cli/sources.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* A file that is open in the editor. */
typedef struct Document {
    struct Document *next;
    char *text; /* as `lsp_plain_text` gives it */
    size_t length;
    char *real_path;   /* or the address itself, if that is no file's */
    char *diagnostics; /* the JSON of those that were last sent */
    bool has_includes;
    char uri[];
} Document;

/* One request about one document. */
typedef struct Query {
    Project project;
    ct_run *run; /* the project's, which owns the answer */
    const Document *documents;
    ct_value uri;
    const char *path;
    ct_text text;      /* with LF for line breaks, no byte-order mark, and a NUL after it */
    bool has_mark;     /* the editor's text starts with one, which takes a position there */
    bool has_includes; /* another template was asked for */
    size_t offset;     /* of the request's position */
    /* These two are made when they are first needed. */
    ct_value definitions;
    const struct Landmark *landmarks;
} Query;

/* ---- protocol.c ---- */

/* The protocol counts from 0, in UTF-16 units. Cantrip's places count from 1, in code points. */
size_t lsp_offset_in_text(ct_run *run, ct_text text, ct_value position);
size_t lsp_offset_of_position(const Query *query, ct_value position);
size_t lsp_offset_of_place(Query *query, int64_t line, int64_t column);
ct_value lsp_range(Query *query, size_t start, size_t end);
/* NULL for an address that is no file's. */
const char *lsp_path_of(ct_run *run, ct_value uri);
ct_value lsp_uri_of(ct_run *run, const char *path);
/* Makes each line break an LF. The run owns the result, which has a NUL after it. */
ct_text lsp_plain_text(ct_run *run, ct_text text);

/* ---- files.c ---- */

/* The folder at a position among those that includes are found in; NULL past the last. */
const char *lsp_include_folder(const Project *project, size_t position);
/* A path without links, also for a file that has not been saved yet. NULL on failure. */
const char *lsp_real_path(ct_run *run, const char *path);
/* Gives a query the address and the text of a document. */
void lsp_show_document(Query *query, const Document *document);
/* Makes a query for another file; false if there is none, or on failure. */
bool lsp_open_file(const Query *query, const char *path, Query *other);
/* The `load` of a loader, whose data is a query. */
bool lsp_load(ct_run *run, void *query, const char *name, ct_source *source);

/* ---- cursor.c ---- */

typedef enum Expected {
    EXPECTS_NOTHING,
    EXPECTS_STATEMENT,
    EXPECTS_VALUE,
    EXPECTS_MEMBER, /* of `owner`, a path such as `a.b[]`; "" for any other expression */
    EXPECTS_FILTER,
    EXPECTS_TEST,
    EXPECTS_TEMPLATE,
    EXPECTS_BLOCK,
    EXPECTS_SPELL,
    EXPECTS_PLACEHOLDER,
    EXPECTS_ATTRIBUTE, /* of the spell `owner` */
    EXPECTS_COMMAND,
    EXPECTS_ARGUMENT, /* of the command `owner` */
} Expected;

/* What may stand at a place, and the word that is there. */
typedef struct Cursor {
    Expected expected;
    ct_value owner;
    size_t start, end;
} Cursor;

Cursor lsp_cursor_at(const Query *query, size_t offset);
/* The offset of the `(` of the call that a place is in, and in `*position` which argument that is;
 * or 0. */
size_t lsp_open_call(const Query *query, size_t offset, int *position);

/* ---- names.c ---- */

/* A list of all that may stand at a cursor. Each has a `label` and the protocol's `kind`; and where
 * it has them, a `detail`, `documentation`, `parameters`, and the `location` of its definition. */
ct_value lsp_names_at(Query *query, Cursor cursor);
ct_items lsp_definitions(Query *query);
/* The range of a definition's name. */
ct_value lsp_range_of_name(Query *query, ct_value definition);
/* Whether a name is that of one of the host's functions or globals. */
bool lsp_is_global(Query *query, ct_value name);

/* ---- features.c and references.c: each gives the result of its request ---- */

typedef ct_value Feature(Query *query, ct_value parameters);
Feature lsp_diagnostics, lsp_code_actions, lsp_completion, lsp_hover, lsp_signature_help,
    lsp_definition, lsp_symbols, lsp_references, lsp_rename;
/* A diagnostic for the run's last error, at the top of the document. */
ct_value lsp_last_error(Query *query);

#endif
