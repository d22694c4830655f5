/* The values of a command's strings and bare words, and the message for a malformed command. */
#include "grammar/command/lexer.h"

#include <math.h>

#include "runtime/json.h"
#include "runtime/number.h"

enum {
    LONGEST_QUOTED = 64 /* bytes of a name or of the text near a problem, in a message */
};

/* How much of the text from `start` a message may quote: whole characters, on one line. */
static int quotable(ct_text text, size_t start, size_t end) {
    const char *bytes = text.bytes + start;
    size_t size = 0;
    while (size < LONGEST_QUOTED && start + size < end && (uint8_t)bytes[size] >= ' ' &&
           !is_stand_in(bytes[size]))
        size++;
    while (size && is_continuation(bytes[size]))
        size--;
    return (int)size;
}

void ct_fail_command(const CommandScanner *scanner, ct_text text) {
    int near = quotable(text, scanner->problem_at, scanner->end);
    ct_fail_as(scanner->run, CT_ERROR_SYNTAX, "the command '%.*s' is malformed%s%.*s%s: %s",
               quotable(text, scanner->name, scanner->name_end), text.bytes + scanner->name,
               near ? " at `" : "", near, text.bytes + scanner->problem_at, near ? "`" : "",
               scanner->problem);
}

ct_value ct_command_unescape(ct_run *run, const char *start, const char *end) {
    char *bytes = allocate(run, (size_t)(end - start)), *target = bytes;
    if (!bytes)
        return failure();
    for (const char *slash; (slash = memchr(start, '\\', (size_t)(end - start)));) {
        target = mempcpy(target, start, (size_t)(slash - start));
        start = slash;
        int32_t code = ct_read_json_escape(&start);
        /* Any other escape keeps its backslash, as in a path or a pattern. */
        if (code < 0 || start > end) {
            bool is_quote = slash + 1 < end && slash[1] == '\'';
            code = is_quote ? '\'' : '\\';
            start = slash + 1 + is_quote;
        }
        target += utf8_encode(code, target);
    }
    target = mempcpy(target, start, (size_t)(end - start));
    return make_string(bytes, (size_t)(target - bytes), 0);
}

ct_value ct_command_word(ct_run *run, const char *bytes, const char *end) {
    size_t size = (size_t)(end - bytes);
    Literal literal = ct_lex_literal(bytes, end);
    if (literal == LITERAL_INTEGER) {
        bool negative = *bytes == '-';
        return ct_parse_digits(run, bytes + negative, size - negative, 10, negative);
    }
    if (literal == LITERAL_NULL)
        return ct_none();
    if (literal == LITERAL_TRUE || literal == LITERAL_FALSE)
        return ct_boolean(literal == LITERAL_TRUE);
    /* What overflows, such as the id 12e4567, is text. */
    double real = literal == LITERAL_FLOAT ? ct_parse_real(bytes, size) : INFINITY;
    return isfinite(real) ? ct_float(real) : ct_copy_string(run, bytes, size);
}
