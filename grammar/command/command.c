/* The stack pass over a command's tokens: it pairs brackets and branches, checks what stands
 * between them, and leaves flat pieces. */
#include "grammar/command/lexer.h"

#include "runtime/scan.h"
#include "runtime/unicode.h"

typedef enum Expectation {
    EXPECTS_START,
    EXPECTS_ITEM,   /* after an opening bracket or a comma */
    EXPECTS_COMMA,  /* after an item */
    EXPECTS_EITHER, /* after an item and a new line, or at the edge of a branch */
    EXPECTS_VALUE,  /* after a key */
    EXPECTS_NOTHING,
} Expectation;

static const char cut_short[] = "it is cut short; write it again, to its closing )|>|";
static const char needs_names[] = "every argument needs a name; write name=value";
static const char needs_keys[] =
    "every entry of an object needs a key and a value; write \"key\": value";
static const char needs_value[] = "a value is missing; write one, or leave the whole item out";

/* The piece for each lexeme that opens a bracket. For any other lexeme it is 0. */
static const uint8_t piece_opened_by[LEXEME_COUNT] = {
    [LEXEME_CALL] = PIECE_CALL, [LEXEME_ARTIFACT] = PIECE_ARTIFACT, [LEXEME_MAP] = PIECE_MAP,
    [LEXEME_LIST] = PIECE_LIST, [LEXEME_TUPLE] = PIECE_TUPLE,
};

static const uint8_t closer_of[PIECE_KIND_COUNT] = {
    [PIECE_ARGUMENTS] = LEXEME_PARENTHESIS, [PIECE_CALL] = LEXEME_PARENTHESIS,
    [PIECE_ARTIFACT] = LEXEME_PARENTHESIS,  [PIECE_MAP] = LEXEME_BRACE,
    [PIECE_LIST] = LEXEME_BRACKET,          [PIECE_TUPLE] = LEXEME_PARENTHESIS,
};

static CommandPiece *frame_of(const CommandScanner *scanner) {
    return &scanner->pieces.items[scanner->frame];
}

static void refuse(CommandScanner *scanner, const char *problem) {
    refuse_command(scanner, scanner->cursor, problem);
}

/* NULL on failure. */
static inline CommandPiece *add_piece(CommandScanner *scanner, PieceKind kind, unsigned flags,
                                      size_t start, size_t end) {
    if (!RESERVE(scanner->run, scanner->pieces)) {
        refuse(scanner, "it is too large");
        return NULL;
    }
    CommandPiece *piece = &scanner->pieces.items[scanner->pieces.count++];
    *piece = (CommandPiece){.kind = (uint8_t)kind,
                            .flags = (uint8_t)flags,
                            .outer = scanner->frame,
                            .start = start,
                            .end = end};
    return piece;
}

/* ---- Brackets ---- */

static void open_frame(CommandScanner *scanner, PieceKind kind, size_t end) {
    if (++scanner->depth > scanner->run->limits.nesting) {
        refuse(scanner, ct_nesting_problem(scanner->run, "its brackets pass the limit on nesting"));
    } else if (add_piece(scanner, kind, 0, scanner->cursor, end)) {
        scanner->frame = scanner->pieces.count - 1;
        scanner->expects = kind == PIECE_ARTIFACT ? EXPECTS_VALUE : EXPECTS_ITEM;
    }
    if (kind == PIECE_ARTIFACT && !scanner->problem)
        frame_of(scanner)->flags = FRAME_IS_FULL;
}

static void close_frame(CommandScanner *scanner) {
    const CommandPiece *frame = frame_of(scanner);
    if (scanner->expects == EXPECTS_VALUE)
        refuse(scanner, needs_value);
    else if (scanner->branch > scanner->frame)
        refuse(scanner, BRANCH_PROBLEM);
    else if (frame->kind == PIECE_TUPLE &&
             (frame->flags & (FRAME_HAS_ITEM | FRAME_HAS_COMMA)) == FRAME_HAS_ITEM)
        refuse(scanner, "one value in parentheses may be a list or not; use [ ], or drop them");
    size_t outer = frame->outer;
    add_piece(scanner, PIECE_CLOSE, 0, scanner->cursor, scanner->cursor);
    scanner->frame = outer;
    scanner->depth--;
    scanner->expects = EXPECTS_COMMA;
}

/* The end marker shows that nothing was cut off, so it makes up for brackets that do not pair. */
static void finish(CommandScanner *scanner, size_t end) {
    const unsigned both = FRAME_HAS_COLON | FRAME_HAS_EQUALS;
    while (scanner->depth && !scanner->problem) {
        if (frame_of(scanner)->kind == PIECE_MAP && (frame_of(scanner)->flags & both) == both)
            refuse_command(scanner, frame_of(scanner)->start,
                           "this { is never closed; write its }");
        close_frame(scanner);
    }
    scanner->end = end;
    scanner->expects = EXPECTS_NOTHING;
}

static bool ends_in_end_marker(const char *text, size_t limit) {
    const char *end = text + limit;
    if (end[-1] == '|')
        end--;
    else if (memcmp(end - 3, "｜", 3) == 0)
        end -= 3;
    return end[-1] == '>' && (end[-2] == '|' || memcmp(end - 4, "｜", 3) == 0);
}

static void take_closer(CommandScanner *scanner, const char *text, Lexeme closer, size_t end,
                        size_t limit) {
    PieceKind kind = frame_of(scanner)->kind;
    bool pairs = closer == closer_of[kind];
    if (pairs && kind != PIECE_ARGUMENTS) {
        close_frame(scanner);
        return;
    }
    const char *tail = ct_lex_tail(text + scanner->cursor);
    if (tail) {
        /* A branch that began or ended after this bracket would be lost. */
        for (const char *at = text + end; scanner->is_template && at < tail; at++)
            if (is_stand_in(*at))
                refuse(scanner, BRANCH_PROBLEM);
        finish(scanner, (size_t)(tail - text));
    } else if (pairs) {
        /* With no end marker to come, what follows is the reply's own text. */
        bool has_end = ends_in_end_marker(text, limit);
        refuse(scanner, has_end
                            ? "only |>| may follow the closing parenthesis; write one call in each "
                              "command, and put text with brackets in quotes"
                            : "its end marker is missing; write |>| after the closing parenthesis");
        finish(scanner, has_end ? limit : end);
    } else {
        refuse(scanner, "this bracket does not pair with the one that is open");
    }
}

/* ---- A template's branches ---- */

/* Each branch starts as the first did, and must leave a key with a value if the first does. */
static void take_control(CommandScanner *scanner, uint8_t stand_in) {
    if (scanner->expects != EXPECTS_VALUE)
        scanner->expects = EXPECTS_EITHER;
    CommandPiece *control =
        add_piece(scanner, PIECE_CONTROL, 0, scanner->cursor, scanner->cursor + 1);
    if (!control)
        return;
    control->before = scanner->expects;
    control->outer = scanner->branch;
    if (stand_in == STANDS_FOR_BEGIN)
        scanner->branch = scanner->pieces.count - 1;
    if (stand_in != STANDS_FOR_NEXT && stand_in != STANDS_FOR_END)
        return;
    CommandPiece *branch = &scanner->pieces.items[scanner->branch];
    if (scanner->frame > scanner->branch || (branch->after && branch->after != scanner->expects))
        refuse_command(scanner, branch->start, BRANCH_PROBLEM);
    branch->after = scanner->expects;
    if (stand_in == STANDS_FOR_NEXT)
        scanner->expects = branch->before;
    else
        scanner->branch = branch->outer;
}

/* ---- Items ---- */

static void take_comma(CommandScanner *scanner) {
    CommandPiece *frame = frame_of(scanner);
    if (scanner->expects == EXPECTS_VALUE ||
        (scanner->expects == EXPECTS_ITEM && holds_items(frame->kind)))
        refuse(scanner, needs_value);
    frame->flags |= FRAME_HAS_COMMA;
    scanner->expects = EXPECTS_ITEM;
}

/* Adds a key, which the sign at `sign` must follow. */
static void take_key(CommandScanner *scanner, const char *text, unsigned flags, size_t start,
                     size_t end, const char *sign) {
    CommandPiece *frame = frame_of(scanner);
    Lexed lexed = sign ? ct_lex_sign(sign) : (Lexed){LEXEME_OTHER, NULL};
    if (lexed.lexeme == LEXEME_OTHER) {
        refuse_command(scanner, start, frame->kind == PIECE_MAP ? needs_keys : needs_names);
        return;
    }
    frame->flags |=
        FRAME_HAS_ITEM | (lexed.lexeme == LEXEME_COLON ? FRAME_HAS_COLON : FRAME_HAS_EQUALS);
    add_piece(scanner, PIECE_KEY, flags, start, end);
    scanner->cursor = (size_t)(lexed.end - text);
    scanner->expects = EXPECTS_VALUE;
}

static void take_bare_key(CommandScanner *scanner, const char *text) {
    const char *start = text + scanner->cursor, *end = ct_lex_key(start);
    size_t size = end ? (size_t)(end - start) : 0;
    bool has_holes = scanner->is_template && memchr(start, STANDS_FOR_HOLE, size);
    take_key(scanner, text, has_holes ? PIECE_HAS_HOLES : 0, scanner->cursor,
             scanner->cursor + size, end);
}

/* The string that has just closed, at the quote `end`. */
static void take_string(CommandScanner *scanner, const char *text, size_t end) {
    const OpenString *string = &scanner->string;
    if (string->is_key) {
        take_key(scanner, text, string->flags, string->start, end, text + scanner->cursor);
    } else {
        add_piece(scanner, PIECE_TEXT, string->flags, string->start, end);
        scanner->expects = EXPECTS_COMMA;
    }
}

/* Whether what stands here is the next argument, so that a value or a bracket was left out. */
static bool is_stray_key(const CommandScanner *scanner, const char *at) {
    if (!holds_items(frame_of(scanner)->kind) && (uint8_t)at[-1] > ' ')
        return false;
    const char *end = ct_lex_key(at);
    Lexed sign = end ? ct_lex_sign(end) : (Lexed){LEXEME_OTHER, NULL};
    return sign.lexeme == LEXEME_EQUALS && *sign.end != '=';
}

static void take_value(CommandScanner *scanner, const char *text, Lexeme lexeme, size_t end,
                       size_t limit) {
    frame_of(scanner)->flags |= FRAME_HAS_ITEM;
    if (lexeme == LEXEME_QUOTE) {
        ct_open_string(scanner, text, false);
    } else if (lexeme == LEXEME_BAD_QUOTE) {
        refuse(scanner, "a string must start with a plain quote, with no f or backslash before it");
    } else if (piece_opened_by[lexeme]) {
        /* The text of a call's piece is its name, without the parenthesis. */
        size_t name_end = end;
        if (lexeme == LEXEME_CALL)
            name_end -= text[end - 1] == '(' ? 1 : strlen("（");
        open_frame(scanner, piece_opened_by[lexeme], name_end);
        scanner->cursor = end;
    } else if (is_stray_key(scanner, text + scanner->cursor)) {
        refuse(scanner, "a value or a closing bracket is missing before this name");
    } else {
        size_t start = scanner->cursor;
        unsigned flags = ct_lex_word(scanner, text, limit);
        add_piece(scanner, PIECE_WORD, flags, start, scanner->cursor);
        scanner->expects = EXPECTS_COMMA;
    }
}

/* One object may stand for all the arguments; in a template, so may an expression. */
static bool is_whole_arguments(const CommandScanner *scanner, const char *at, Lexeme lexeme) {
    return scanner->frame == 0 && !(frame_of(scanner)->flags & FRAME_HAS_ITEM) &&
           (lexeme == LEXEME_MAP || ((uint8_t)*at == STANDS_FOR_HOLE && ct_lex_tail(at + 1)));
}

/* Takes the start of an item, unless that is its value, which gives true. */
static bool take_item(CommandScanner *scanner, const char *text, Lexeme lexeme) {
    CommandPiece *frame = frame_of(scanner);
    if (frame->flags & FRAME_IS_FULL) {
        refuse(scanner, frame->kind == PIECE_ARTIFACT
                            ? "@artifact takes one path"
                            : "an object must be the only argument; otherwise write name=value");
    } else if (holds_items(frame->kind)) {
        bool is_bracketed = piece_opened_by[lexeme] &&
                            scanner->pieces.items[scanner->pieces.count - 1].kind == PIECE_CLOSE;
        if (scanner->expects != EXPECTS_COMMA || is_bracketed)
            return true;
        refuse(scanner, "a comma is missing between two items");
    } else if (is_whole_arguments(scanner, text + scanner->cursor, lexeme)) {
        frame->flags |= FRAME_IS_FULL;
        return true;
    } else if (lexeme == LEXEME_QUOTE) {
        ct_open_string(scanner, text, true);
    } else {
        take_bare_key(scanner, text);
    }
    return false;
}

/* ---- Driving ---- */

/* After a problem, only strings matter: they may hold markers that are not the command's own. */
static void skip_token(CommandScanner *scanner, const char *text, Lexeme lexeme, size_t end) {
    char before = text[scanner->cursor - 1];
    if (lexeme == LEXEME_QUOTE && !is_ascii_alphanumeric(before) && before != '\\')
        ct_open_string(scanner, text, false);
    else
        scanner->cursor = end;
}

static void take_token(CommandScanner *scanner, ct_text text, size_t limit) {
    const char *at = text.bytes + scanner->cursor;
    Lexed token = ct_lex_command(at);
    Lexeme lexeme = token.lexeme;
    size_t end = (size_t)(token.end - text.bytes);
    if (lexeme == LEXEME_END) {
        finish(scanner, end);
    } else if (lexeme == LEXEME_OPENER) {
        scanner->cursor = ct_command_look_back(text, scanner->name_end, scanner->cursor);
        refuse(scanner, "it is not closed before the next command; end it with )|>|");
        finish(scanner, scanner->cursor);
    } else if (scanner->problem) {
        skip_token(scanner, text.bytes, lexeme, end);
    } else if (is_closing_bracket(lexeme)) {
        take_closer(scanner, text.bytes, lexeme, end, limit);
        scanner->cursor = end;
    } else if (is_separator(lexeme)) {
        take_comma(scanner);
        scanner->cursor = end;
    } else if (is_gap(lexeme)) {
        if (lexeme == LEXEME_CONTROL)
            take_control(scanner, (uint8_t)*at);
        else if (lexeme == LEXEME_LINE && scanner->expects == EXPECTS_COMMA)
            scanner->expects = EXPECTS_EITHER;
        scanner->cursor = end;
    } else {
        if (lexeme == LEXEME_TUPLE && !ct_is_tuple_start(token.end))
            lexeme = LEXEME_OTHER;
        if (scanner->expects == EXPECTS_VALUE || take_item(scanner, text.bytes, lexeme))
            take_value(scanner, text.bytes, lexeme, end, limit);
    }
}

/* Reads up to `limit`, or to the command's end. */
static void take_tokens(CommandScanner *scanner, ct_text text, size_t limit) {
    while (scanner->cursor < limit && scanner->expects != EXPECTS_NOTHING) {
        if (scanner->string.quote) {
            size_t end = ct_lex_string(scanner, text.bytes, limit);
            if (end && !scanner->problem)
                take_string(scanner, text.bytes, end);
        } else if (text.bytes[scanner->cursor] == ' ') {
            scanner->cursor++;
        } else {
            take_token(scanner, text, limit);
        }
    }
}

static size_t bar_size(const char *at) {
    if (*at == '|')
        return 1;
    bool is_full_width = at[0] == "｜"[0] && at[1] == "｜"[1] && at[2] == "｜"[2];
    return is_full_width ? 3 : 0;
}

/* The end of the next marker, or of the whole text; 0 if neither has come. */
static size_t find_limit(CommandScanner *scanner, ct_text text, bool is_last) {
    for (size_t at = scanner->searched;; at++) {
        at += ct_scan_any(text.bytes + at, text.length - at, "<>");
        scanner->searched = at;
        if (at + !is_last >= text.length)
            return is_last ? text.length : 0;
        const char *angle = text.bytes + at;
        if (*angle == '<' ? bar_size(angle + 1) : angle[-1] == '|' || bar_size(angle - 3) == 3) {
            scanner->searched++;
            return at + 1 + bar_size(angle + 1);
        }
    }
}

/* The opener's last character was `(`, or else the `>` of an end marker, or the text's last. */
static void begin(CommandScanner *scanner, ct_text text) {
    const char *end = text.bytes + scanner->cursor;
    int32_t last = utf8_previous(&end);
    scanner->expects = EXPECTS_ITEM;
    if (last == '(' || last == 0xff08) {
        open_frame(scanner, PIECE_ARGUMENTS, scanner->cursor);
    } else {
        scanner->cursor = scanner->name_end;
        refuse(scanner, last == '>'
                            ? "its parentheses are missing; write name(key=value), or name()"
                            : cut_short);
    }
    scanner->searched = scanner->cursor;
}

CommandStatus ct_command_scan(CommandScanner *scanner, ct_text text, bool is_last) {
    if (scanner->expects == EXPECTS_START)
        begin(scanner, text);
    while (scanner->expects != EXPECTS_NOTHING) {
        size_t limit = find_limit(scanner, text, is_last);
        if (!limit)
            return COMMAND_MORE;
        take_tokens(scanner, text, limit);
        if (scanner->expects == EXPECTS_NOTHING || !is_last || limit < text.length)
            continue;
        if (scanner->string.quote)
            refuse_command(scanner, scanner->string.start,
                           "a string is never closed; close it, and end the command with )|>|");
        refuse(scanner, cut_short);
        finish(scanner, limit);
    }
    return scanner->problem ? COMMAND_MALFORMED : COMMAND_COMPLETE;
}
