/* Whether a command opens: `|<|` or `command=<|`, a name, and then `(`, `|>` or the text's end. */
#include "grammar/command/command.h"

/* What the scanner reads next. */
typedef enum Phase {
    PHASE_WORD,
    PHASE_EQUALS,
    PHASE_FIRST_BAR,
    PHASE_ANGLE,
    PHASE_SECOND_BAR,
    PHASE_NAME_START,
    PHASE_NAME,
    PHASE_PARENTHESIS,
    PHASE_END_ANGLE,
    PHASE_FAILED,
    PHASE_OPEN,
} Phase;

static const char word[] = "command";
enum {
    WORD_SIZE = sizeof word - 1,
    FULL_WIDTH = 0xfee0, /* from an ASCII character to its full-width form */
};

static bool is_either_width(int32_t code, char sign) {
    return code == sign || code == sign + FULL_WIDTH;
}

/* Steps back over a sign, if that is what ends at `at`. */
static const char *before_sign(const char *floor, const char *at, char sign, const char *wide) {
    if (at > floor && at[-1] == sign)
        return at - 1;
    return at - floor >= 3 && memcmp(at - 3, wide, 3) == 0 ? at - 3 : at;
}

static bool is_blank(int32_t code) {
    return code != '\n' && code != '\r' && is_space(code);
}

static const char *before_spaces(const char *floor, const char *at, bool crosses_lines) {
    for (const char *next = at; at > floor; at = next) {
        int32_t code = utf8_previous(&next);
        if (!(crosses_lines ? is_space(code) : is_blank(code)))
            break;
    }
    return at;
}

size_t ct_command_look_back(ct_text text, size_t floor, size_t at) {
    const char *low = text.bytes + floor, *end = text.bytes + at;
    bool is_cut = at == text.length;
    for (size_t size = 1; is_cut && size < WORD_SIZE && size <= at - floor; size++)
        if (end[-(ptrdiff_t)size] == 'c' && memcmp(end - size, word, size) == 0)
            return at - size;
    const char *angle = end - (is_cut && at > floor && end[-1] == '<');
    const char *bar = before_sign(low, angle, '|', "｜");
    const char *spaces = before_spaces(low, bar, true);
    const char *equals = before_sign(low, spaces, '=', "＝");
    if (equals < spaces || (is_cut && bar == end)) {
        const char *after = before_spaces(low, equals < spaces ? equals : end, false);
        if (after - low >= WORD_SIZE && memcmp(after - WORD_SIZE, word, WORD_SIZE) == 0)
            return (size_t)(after - WORD_SIZE - text.bytes);
    }
    return bar < angle ? (size_t)(bar - text.bytes) : at;
}

void ct_command_start(CommandScanner *scanner, ct_run *run, size_t start) {
    *scanner = (CommandScanner){
        .run = run,
        .start = start,
        .cursor = start,
        .pieces = {.items = scanner->pieces.items, .capacity = scanner->pieces.capacity}};
}

/* The phase after the character at `offset`. */
static Phase advance(CommandScanner *scanner, Phase phase, int32_t code, size_t offset) {
    switch (phase) {
    case PHASE_WORD:
        if (offset == scanner->start && is_either_width(code, '|'))
            return PHASE_ANGLE;
        if (code != word[offset - scanner->start])
            return PHASE_FAILED;
        return offset - scanner->start + 1 < WORD_SIZE ? phase : PHASE_EQUALS;
    case PHASE_EQUALS:
        if (is_either_width(code, '='))
            return PHASE_FIRST_BAR;
        return is_blank(code) ? phase : PHASE_FAILED;
    case PHASE_FIRST_BAR:
        if (is_either_width(code, '|'))
            return PHASE_ANGLE;
        if (code == '<')
            return PHASE_SECOND_BAR;
        return is_space(code) ? phase : PHASE_FAILED;
    case PHASE_ANGLE:
        return code == '<' ? PHASE_SECOND_BAR : PHASE_FAILED;
    case PHASE_SECOND_BAR:
        return is_either_width(code, '|') ? PHASE_NAME_START : PHASE_FAILED;
    case PHASE_NAME_START:
        scanner->name = offset;
        if (is_command_character(code, true))
            return PHASE_NAME;
        return is_space(code) ? phase : PHASE_FAILED;
    case PHASE_NAME:
        if (is_command_character(code, false))
            return phase;
        scanner->name_end = offset;
        /* fall through */
    case PHASE_PARENTHESIS:
        if (is_either_width(code, '('))
            return PHASE_OPEN;
        if (is_either_width(code, '|'))
            return PHASE_END_ANGLE;
        return is_space(code) ? PHASE_PARENTHESIS : PHASE_FAILED;
    default:
        return code == '>' ? PHASE_OPEN : PHASE_FAILED;
    }
}

static bool is_decided(Phase phase) {
    return phase == PHASE_FAILED || phase == PHASE_OPEN;
}

CommandStatus ct_command_opens(CommandScanner *scanner, ct_text text, bool is_last) {
    Phase phase = scanner->phase;
    const char *at = text.bytes + scanner->cursor, *end = text.bytes + text.length;
    while (at < end && !is_decided(phase)) {
        size_t offset = (size_t)(at - text.bytes);
        phase = advance(scanner, phase, utf8_next(&at), offset);
    }
    scanner->cursor = (size_t)(at - text.bytes);
    if (is_last && !is_decided(phase)) {
        if (phase == PHASE_NAME)
            scanner->name_end = text.length;
        /* A command that is cut off after its name has begun is still a command, and is reported.
         */
        bool has_name =
            phase == PHASE_NAME || phase == PHASE_PARENTHESIS || phase == PHASE_END_ANGLE;
        phase = has_name ? PHASE_OPEN : PHASE_FAILED;
    }
    scanner->phase = (uint8_t)phase;
    if (phase == PHASE_OPEN)
        return COMMAND_OPEN;
    return phase == PHASE_FAILED ? COMMAND_NONE : COMMAND_MORE;
}
