/* From a command's pieces to values. */
#include "grammar/command_lexer.h"

#include <math.h>

#include "runtime/json.h"
#include "runtime/number.h"
#include "runtime/text.h"
#include "runtime/unicode.h"

enum {
    LONGEST_QUOTED = 64 /* bytes of a name or of the text near a problem, in a message */
};

/* How much of the text from `start` a message may quote: whole characters, on one line. */
static int quotable(ct_text text, size_t start, size_t end) {
    const char *bytes = text.bytes + start;
    size_t size = 0;
    while (size < LONGEST_QUOTED && start + size < end && (uint8_t)bytes[size] >= ' ' &&
           (uint8_t)bytes[size] < STANDS_FOR_HOLE)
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

ct_value ct_command_word(ct_run *run, const char *bytes, size_t size) {
    Literal literal = ct_lex_literal(bytes, bytes + size);
    if (literal == LITERAL_INTEGER) {
        bool negative = *bytes == '-';
        return ct_parse_digits(run, bytes + negative, size - negative, 10, negative);
    }
    if (literal >= LITERAL_TRUE)
        return literal == LITERAL_NULL ? ct_none() : ct_boolean(literal == LITERAL_TRUE);
    /* What overflows, such as the id 12e4567, is text. */
    double real = literal == LITERAL_FLOAT ? ct_parse_real(bytes, size) : INFINITY;
    return isfinite(real) ? ct_float(real) : make_string(bytes, size, 0);
}

void ct_bracket_steps(const CommandScanner *scanner, const CommandPiece *piece, const char *bytes,
                      BuildStepper *step, void *target) {
    if (piece->kind == PIECE_CLOSE) {
        PieceKind kind = scanner->pieces.items[piece->outer].kind;
        if (kind == PIECE_CALL)
            step(target, BUILD_MAP, ct_none());
        step(target,
             kind == PIECE_ARGUMENTS ? BUILD_ARGUMENTS
             : kind >= PIECE_LIST    ? BUILD_LIST
                                     : BUILD_MAP,
             ct_none());
        return;
    }
    step(target, BUILD_OPEN, ct_none());
    if (piece->kind == PIECE_ARTIFACT) {
        step(target, BUILD_ADD, LITERAL("$artifact"));
    } else if (piece->kind == PIECE_CALL) {
        step(target, BUILD_ADD, LITERAL("$call"));
        step(target, BUILD_ADD, make_string(bytes, piece->end - piece->start, 0));
        step(target, BUILD_ADD, LITERAL("args"));
        step(target, BUILD_OPEN, ct_none());
    }
}

static void build_now(void *builder, BuildStep step, ct_value value) {
    ct_build(builder, step, value);
}

bool ct_command_read(CommandScanner *scanner, ct_text text, ct_value *name, ct_value *args) {
    ct_run *run = scanner->run;
    if (scanner->problem) {
        ct_fail_command(scanner, text);
        return false;
    }
    if (!spend(run, scanner->pieces.count + (scanner->end - scanner->start) / 16))
        return false;
    Builder builder = {
        .run = run,
        .name = make_string(text.bytes + scanner->name, scanner->name_end - scanner->name, 0)};
    const CommandPiece *piece = scanner->pieces.items, *end = piece + scanner->pieces.count;
    for (; piece < end && !run->failed; piece++) {
        const char *bytes = text.bytes + piece->start;
        if (piece->kind <= PIECE_CLOSE)
            ct_bracket_steps(scanner, piece, bytes, build_now, &builder);
        else
            build_add(&builder, piece_value(run, piece, bytes));
    }
    *name = builder.name;
    *args = builder.arguments;
    return !run->failed;
}
