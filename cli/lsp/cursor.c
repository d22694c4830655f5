/* What is being typed at a place. The text there is seldom valid yet, so this reads it and no tree.
 */
#include <ctype.h>

#include "cli/lsp/lsp.h"

static bool is_name_byte(char byte) {
    return (byte & 0x80) || byte == '_' || isalnum((unsigned char)byte);
}

static bool is_part(char byte, const char *others) {
    return is_name_byte(byte) || (byte && strchr(others, byte));
}

/* Steps back over a name, which may also have these other bytes. */
static size_t start_of_name(const char *text, size_t offset, const char *others) {
    while (offset > 0 && is_part(text[offset - 1], others))
        offset--;
    return offset;
}

static size_t before_spaces(const char *text, size_t offset) {
    while (offset > 0 && isspace((unsigned char)text[offset - 1]))
        offset--;
    return offset;
}

static bool follows(const char *text, size_t offset, const char *ending) {
    return offset >= strlen(ending) &&
           memcmp(text + offset - strlen(ending), ending, strlen(ending)) == 0;
}

static bool follows_word(const char *text, size_t offset, const char *name) {
    return follows(text, offset, name) && start_of_name(text, offset, "") == offset - strlen(name);
}

static Cursor cursor_of(const Query *query, Expected expected, size_t offset, const char *others) {
    Cursor cursor = {expected, ct_borrow_cstring(""),
                     start_of_name(query->text.bytes, offset, others), offset};
    while (is_part(query->text.bytes[cursor.end], others))
        cursor.end++;
    return cursor;
}

/* ---- Inside a tag of Jinja's ---- */

/* Where the inside of the tag that a place is in starts; 0 if it is in none. */
static size_t start_of_tag(const char *text, size_t offset) {
    for (size_t at = offset; at >= 2 && !follows(text, at, "}}") && !follows(text, at, "%}") &&
                             !follows(text, at, ">>");
         at--)
        if (follows(text, at, "{{") || follows(text, at, "{%") ||
            (follows(text, at, "<<") &&
             (strncmp(text + at, "sys.", 4) == 0 || strncmp(text + at, "role.", 5) == 0)))
            return at;
    return 0;
}

/* Where the string that a place is in starts; 0 if it is in none. */
static size_t start_of_string(const char *text, size_t at, size_t offset) {
    size_t start = 0;
    for (; at < offset; at += 1 + (start && text[at] == '\\'))
        if (start ? text[at] == text[start - 1] : text[at] == '"' || text[at] == '\'')
            start = start ? 0 : at + 1;
    return start;
}

/* The path that ends at a dot, with `[]` for each subscript. */
static ct_value path_before(const Query *query, size_t dot) {
    const char *text = query->text.bytes;
    ct_value path = ct_borrow_cstring("");
    for (size_t end = dot, start; !ct_failed(path); end = start) {
        start = start_of_name(text, end, ".");
        path = ct_format(query->run, "%.*s%.*s", (int)(end - start), text + start,
                         CT_STRING_ARGS(path));
        if (!follows(text, start, "]"))
            return ct_failed(path) || !ct_text_of(path).length || *path.as.bytes == '.' ||
                           *path.as.bytes == '['
                       ? ct_borrow_cstring("")
                       : path;
        while (start > 0 && text[--start] != '[')
            continue;
        path = ct_format(query->run, "[]%.*s", CT_STRING_ARGS(path));
    }
    return ct_borrow_cstring("");
}

static bool names_template(const char *keyword) {
    return strncmp(keyword, "include", 7) == 0 || strncmp(keyword, "extends", 7) == 0 ||
           strncmp(keyword, "import", 6) == 0 || strncmp(keyword, "from", 4) == 0;
}

static Cursor cursor_in_tag(const Query *query, size_t inside, size_t offset) {
    const char *text = query->text.bytes;
    size_t first = inside + strspn(text + inside, "-+ \t\n"),
           string = start_of_string(text, inside, offset);
    bool is_statement = text[inside - 1] == '%';
    if (string || text[inside] == '@')
        return cursor_of(query,
                         !string || (is_statement && names_template(text + first))
                             ? EXPECTS_TEMPLATE
                             : EXPECTS_NOTHING,
                         offset, "./-");
    Cursor cursor = cursor_of(query, EXPECTS_VALUE, offset, "");
    size_t before = before_spaces(text, cursor.start),
           earlier = follows_word(text, before, "not") ? before_spaces(text, before - 3) : before;
    if (is_statement && cursor.start <= first)
        cursor.expected = EXPECTS_STATEMENT;
    else if (follows(text, before, "|") ||
             (is_statement && before == first + 6 && follows_word(text, before, "filter")))
        cursor.expected = EXPECTS_FILTER;
    else if (follows_word(text, earlier, "is"))
        cursor.expected = EXPECTS_TEST;
    else if (is_statement && follows_word(text, before, "block"))
        cursor.expected = EXPECTS_BLOCK;
    else if (follows(text, cursor.start, "."))
        cursor = (Cursor){EXPECTS_MEMBER, path_before(query, cursor.start - 1), cursor.start,
                          cursor.end};
    return cursor;
}

/* ---- Between those tags ---- */

/* The end of the nearest opener before a place, if no `>` is between them; or else 0. */
static size_t after_opener(const char *text, size_t offset, const char *opener, const char *stops) {
    for (size_t at = offset; at > 0 && !strchr(stops, text[at - 1]); at--)
        if (follows(text, at, opener))
            return at;
    return 0;
}

static Cursor cursor_after_name(const Query *query, size_t name, size_t offset, Expected for_name,
                                Expected for_rest) {
    Cursor named = cursor_of(query, for_name, name, ":.-"),
           cursor = cursor_of(query, for_rest, offset, "");
    named.start = name;
    if (offset <= named.end)
        return named;
    cursor.owner = ct_borrow(query->text.bytes + name, named.end - name, false);
    cursor.expected = start_of_string(query->text.bytes, name, offset) ? EXPECTS_NOTHING : for_rest;
    return cursor;
}

Cursor lsp_cursor_at(const Query *query, size_t offset) {
    const char *text = query->text.bytes;
    ct_dialect dialect = query->project.cli.options.dialect;
    size_t start = start_of_tag(text, offset);
    if (start && (dialect != CT_DIALECT_SPELL || text[start - 1] == '<'))
        return cursor_in_tag(query, start, offset);
    if (dialect != CT_DIALECT_AGENT && dialect != CT_DIALECT_SPELL)
        return (Cursor){EXPECTS_NOTHING, ct_borrow_cstring(""), offset, offset};
    if ((start = after_opener(text, offset, "|<|", ">")))
        return cursor_after_name(query, start, offset, EXPECTS_COMMAND, EXPECTS_ARGUMENT);
    if ((start = after_opener(text, offset, "<", ">\n")))
        return cursor_after_name(query, start + (text[start] == '/' && start < offset), offset,
                                 EXPECTS_SPELL, EXPECTS_ATTRIBUTE);
    Cursor cursor = cursor_of(query, EXPECTS_PLACEHOLDER, offset, ".");
    cursor.expected = follows(text, cursor.start, "{") ? EXPECTS_PLACEHOLDER : EXPECTS_NOTHING;
    return cursor;
}

size_t lsp_open_call(const Query *query, size_t offset, int *position) {
    enum {
        DEEPEST = 32
    };
    const char *text = query->text.bytes;
    size_t start = start_of_tag(text, offset), opened[DEEPEST], depth = 0;
    int commas[DEEPEST];
    char quote = '\0';
    start = start ? start : after_opener(text, offset, "|<|", ">");
    for (size_t at = start; start && at < offset; at += 1 + (quote && text[at] == '\\')) {
        if (quote || text[at] == '"' || text[at] == '\'') {
            quote = (char)(!quote ? text[at] : text[at] == quote ? '\0' : quote);
        } else if (text[at] && strchr("([{", text[at]) && depth < DEEPEST) {
            opened[depth] = at;
            commas[depth++] = 0;
        } else if (depth) {
            commas[depth - 1] += text[at] == ',';
            depth -= text[at] && strchr(")]}", text[at]);
        }
    }
    while (depth && text[opened[depth - 1]] != '(')
        depth--;
    *position = depth ? commas[depth - 1] : 0;
    return depth ? opened[depth - 1] : 0;
}
