/* The spells that need only text and the state. */
#ifndef CT_AGENT_SPELLS_SPELLS_H
#define CT_AGENT_SPELLS_SPELLS_H

#include "ext/agent/rows.h"
#include "runtime/text.h"
#include "runtime/unicode.h"

#define ANYWHERE (CT_IN_TEMPLATES | CT_AT_OUTPUT)
/* The fields that every spell has. NUMBER is in PowerCore's manual. */
#define SPELL(NUMBER, WHERE, ...) \
    AGENT_ROW(CT_SPELL, __VA_ARGS__), .number = (NUMBER), .where = (WHERE)
#define PLACEHOLDER(NUMBER, ...) \
    SPELL(NUMBER, CT_IN_TEMPLATES, __VA_ARGS__), .shape = CT_PLACEHOLDER

/* What a spell gives when it has no result. */
static inline ct_value nothing(void) {
    return LITERAL("");
}

/* A body as a value for the state: its `text` view, trimmed, with what is hidden still so. */
static inline ct_value body_value(ct_run *run, ct_value body) {
    ct_value text = is_marked(body) ? ct_plain_with_views(run, body) : body;
    return ct_failed(text) ? text : without_flags(trimmed(text), STRING_SAFE);
}

/* The end of the line that `at` is in: its newline, or else `end`. */
static inline const char *line_end(const char *at, const char *end) {
    const char *newline = memchr(at, '\n', (size_t)(end - at));
    return newline ? newline : end;
}

/* The text from `start` to `end`, less one last LF or CRLF. */
static inline ct_value less_last_newline(ct_value text, const char *start, const char *end) {
    if (end > start && end[-1] == '\n')
        end -= end - 1 > start && end[-2] == '\r' ? 2 : 1;
    return substring(text, start, end);
}

#endif
