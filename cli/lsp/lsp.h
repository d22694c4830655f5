/* The language server. It keeps only the open documents' texts, and works each answer out anew. */
#ifndef CT_CLI_LSP_LSP_H
#define CT_CLI_LSP_LSP_H

#include <string.h>

#include "cli/sources.h"

/* One request about one document. */
typedef struct Query {
    Project project;
    ct_run *run; /* the project's, which owns the answer */
    ct_value uri;
    const char *path;
    ct_text text;         /* with LF for line breaks, and a NUL after it */
    size_t offset;        /* of the request's position */
    ct_value definitions; /* undefined until they are needed */
} Query;

/* ---- protocol.c ---- */

/* The protocol counts from 0, in UTF-16 units. Cantrip's places count from 1, in code points. */
size_t lsp_offset_of_position(ct_run *run, ct_text text, ct_value position);
size_t lsp_offset_of_place(ct_text text, int64_t line, int64_t column);
ct_value lsp_range(ct_run *run, ct_text text, size_t start, size_t end);
/* NULL for an address that is no file's. */
const char *lsp_path_of(ct_run *run, ct_value uri);
ct_value lsp_uri_of(ct_run *run, const char *path);
/* Drops the CR of each CRLF, and a byte-order mark. The run owns the result, which has a NUL after
 * it. */
ct_text lsp_plain_text(ct_run *run, ct_text text);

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
ct_value lsp_range_of_name(ct_run *run, ct_text text, ct_value definition);

/* ---- features.c: each gives the result of its request ---- */

typedef ct_value Feature(Query *query, ct_value parameters);
Feature lsp_diagnostics, lsp_code_actions, lsp_completion, lsp_hover, lsp_signature_help,
    lsp_definition, lsp_symbols;
/* A diagnostic for the run's last error, at the top of the document. */
ct_value lsp_last_error(Query *query);

#endif
