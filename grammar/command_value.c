/* From a command's pieces to values. */
#include "grammar/command_lexer.h"

#include <math.h>

#include "runtime/access.h"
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

/* The pieces of a sound command, in which every bracket closes and every key has a value. */
typedef struct Reader {
    ct_run *run;
    const char *text;
    const CommandPiece *next;
    ct_value name; /* of the command */
} Reader;

static ct_value read_bracket(Reader *reader, const CommandPiece *opener);

static inline ct_value read_value(Reader *reader) {
    const CommandPiece *piece = reader->next++;
    return piece->kind < PIECE_CLOSE ? read_bracket(reader, piece)
                                     : piece_value(reader->run, piece, reader->text + piece->start);
}

static ct_value read_items(Reader *reader, size_t count) {
    List *list = list_new(reader->run, count);
    for (size_t i = 0; i < count && !reader->run->failed; i++)
        list->items[i] = read_value(reader);
    return reader->run->failed ? failure() : list_value(list, FLAVOR_LIST);
}

static ct_value read_entries(Reader *reader, size_t count) {
    ct_run *run = reader->run;
    Map *map = map_new(run, count);
    for (size_t i = 0; i < count && !run->failed; i++) {
        ct_value key = read_value(reader), value = read_value(reader);
        if (!run->failed && map_put_name(run, map, key, value) && map->count == i)
            ct_fail_repeated_key(run, reader->name, key);
    }
    return run->failed ? failure() : map_value(map);
}

/* `name(…)` or `@artifact(…)`, as a mapping that says which it was. */
static ct_value read_call(Reader *reader, const CommandPiece *opener) {
    Map *call = map_new(reader->run, 2);
    if (!call)
        return failure();
    if (opener->kind == PIECE_ARTIFACT) {
        add_field(call, LITERAL("$artifact"), read_value(reader));
    } else {
        add_field(call, LITERAL("$call"),
                  make_string(reader->text + opener->start, opener->end - opener->start, 0));
        add_field(call, LITERAL("args"), read_entries(reader, opener->values));
    }
    return map_value(call);
}

static ct_value read_bracket(Reader *reader, const CommandPiece *opener) {
    ct_value value;
    if (reader->run->failed)
        return failure();
    if (opener->kind >= PIECE_LIST)
        value = read_items(reader, opener->values);
    else if (opener->kind == PIECE_CALL || opener->kind == PIECE_ARTIFACT)
        value = read_call(reader, opener);
    else /* One object may stand for all the arguments. */
        value = opener->flags & FRAME_IS_FULL ? read_value(reader)
                                              : read_entries(reader, opener->values);
    reader->next++;
    return value;
}

bool ct_command_read(CommandScanner *scanner, ct_text text, ct_value *name, ct_value *args) {
    ct_run *run = scanner->run;
    if (scanner->problem) {
        ct_fail_command(scanner, text);
        return false;
    }
    *name = make_string(text.bytes + scanner->name, scanner->name_end - scanner->name, 0);
    spend(run, scanner->pieces.count + (scanner->end - scanner->start) / 16);
    *args = read_value(&(Reader){run, text.bytes, scanner->pieces.items, *name});
    return !run->failed;
}
