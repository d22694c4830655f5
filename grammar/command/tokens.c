#include "grammar/command/tokens.h"

#include "grammar/command/lexer.h"
#include "grammar/grammar.h"
#include "grammar/parser.h"

/* A part of the scanner's text: the bytes of one text token, or the stand-in for some tokens. */
typedef struct Stretch {
    size_t offset;
    size_t first, end; /* its tokens, in `ahead` */
} Stretch;

/* ---- From a command's pieces to tokens ---- */

void ct_queue_token(CommandTokens *tokens, int type, ct_value value) {
    TypedToken made = {.token = tokens->opener, .type = type};
    made.token.value = value;
    (void)PUSH(tokens->run, tokens->ready, made);
}

/* Offsets are asked for in order. */
static const Stretch *stretch_at(CommandTokens *tokens, size_t offset) {
    while (tokens->next_stretch + 1 < tokens->stretches.count &&
           tokens->stretches.items[tokens->next_stretch + 1].offset <= offset)
        tokens->next_stretch++;
    return &tokens->stretches.items[tokens->next_stretch];
}

static void queue_stand_in(CommandTokens *tokens, size_t offset) {
    const Stretch *stretch = stretch_at(tokens, offset);
    for (size_t i = stretch->first; i < stretch->end; i++)
        (void)PUSH(tokens->run, tokens->ready, tokens->ahead.items[i]);
}

/* A string or a bare value that has tags in it is a body of its own. */
static void queue_with_holes(CommandTokens *tokens, const CommandPiece *piece, const char *text) {
    ct_queue_token(tokens, piece->kind == PIECE_WORD ? TOKEN_OPEN_WORD : TOKEN_OPEN_STRING,
                   LITERAL(""));
    for (size_t at = piece->start, end; at < piece->end; at = end + 1) {
        for (end = at; end < piece->end && !is_stand_in(text[end]);)
            end++;
        if (end > at)
            ct_queue_token(tokens, TOKEN_TEXT,
                           command_text(tokens->run, text + at, text + end, piece->flags));
        if (end < piece->end)
            queue_stand_in(tokens, end);
    }
    ct_queue_token(tokens, TOKEN_CLOSE, LITERAL(""));
}

bool ct_queue_command(CommandTokens *tokens, const CommandScanner *scanner, ct_text text) {
    static const int bracket_of[PIECE_KIND_COUNT] = {
        [PIECE_ARGUMENTS] = TOKEN_OPEN_COMMAND, [PIECE_ARTIFACT] = TOKEN_OPEN_ARTIFACT,
        [PIECE_MAP] = TOKEN_OPEN_MAP,           [PIECE_LIST] = TOKEN_OPEN_LIST,
        [PIECE_TUPLE] = TOKEN_OPEN_LIST,        [PIECE_CLOSE] = TOKEN_CLOSE};
    ct_run *run = tokens->run;
    if (scanner->problem) {
        ct_fail_command(scanner, text);
        return false;
    }
    ct_value name =
        ct_copy_string(run, text.bytes + scanner->name, scanner->name_end - scanner->name);
    for (size_t i = 0; i < scanner->pieces.count && spend(run, 4); i++) {
        const CommandPiece *piece = &scanner->pieces.items[i];
        const char *start = text.bytes + piece->start, *end = text.bytes + piece->end;
        if (piece->kind == PIECE_CALL)
            ct_queue_token(tokens, TOKEN_OPEN_CALL, command_text(run, start, end, 0));
        else if (bracket_of[piece->kind])
            ct_queue_token(tokens, bracket_of[piece->kind], name);
        else if (piece->kind == PIECE_CONTROL)
            queue_stand_in(tokens, piece->start);
        else if (piece->flags & PIECE_HAS_HOLES)
            queue_with_holes(tokens, piece, text.bytes);
        else if (piece->kind == PIECE_WORD)
            ct_queue_token(tokens, TOKEN_VALUE, ct_command_word(run, start, end));
        else
            ct_queue_token(tokens, TOKEN_VALUE, command_text(run, start, end, piece->flags));
    }
    return !run->failed;
}

/* ---- Reading ahead in a template ---- */

/* The token at a position of `ahead`, which is lexed if it is the next one; NULL on failure. */
static TypedToken *peek(CommandTokens *tokens, size_t position) {
    Lexer *lexer = tokens->lexer;
    if (position == tokens->ahead.count) {
        TypedToken read = {0};
        read.type = next_token(lexer, &read.token);
        read.ends_tag = lexer->mode == IN_TEXT && !lexer->tag;
        read.may_hold_commands = read.type == TOKEN_TEXT && !lexer->tag && !lexer->exact;
        if (read.type == TOKEN_ERROR || !PUSH(tokens->run, tokens->ahead, read))
            return NULL;
    }
    return &tokens->ahead.items[position];
}

static void add_bytes(CommandTokens *tokens, const char *bytes, size_t size) {
    while (tokens->text.count + size >= tokens->text.capacity)
        if (!ct_vector_grow(tokens->run, &tokens->text.items, &tokens->text.capacity, 1))
            return;
    *(char *)mempcpy(tokens->text.items + tokens->text.count, bytes, size) = '\0';
    tokens->text.count += size;
}

static void add_stand_in(CommandTokens *tokens, int stand_in, size_t first, size_t end) {
    if (PUSH(tokens->run, tokens->stretches, (Stretch){tokens->text.count, first, end}))
        add_bytes(tokens, &(char){(char)stand_in}, 1);
}

static bool needs_more(CommandTokens *tokens, bool is_last) {
    ct_text text = {tokens->text.items, tokens->text.count};
    return !tokens->run->failed && ct_command_scan(&tokens->scanner, text, is_last) == COMMAND_MORE;
}

/* Adds a text token one end marker at a time, since it may hold many more commands. */
static void add_text(CommandTokens *tokens, size_t position) {
    ct_value text = tokens->ahead.items[position].token.value;
    (void)PUSH(tokens->run, tokens->stretches,
               (Stretch){tokens->text.count, position, position + 1});
    for (const char *at = text.as.bytes, *end; at < end_of(text); at = end) {
        end = memchr(at, '>', (size_t)(end_of(text) - at));
        end = end ? end + 1 : end_of(text);
        if (end < end_of(text))
            utf8_next(&end);
        add_bytes(tokens, at, (size_t)(end - at));
        if (!needs_more(tokens, false))
            return;
    }
}

/* What is open inside the command, while it is being read. */
typedef struct Nesting {
    VECTOR(bool) has_else; /* for each `if` and `for` */
    size_t spells;
} Nesting;

/* Three brackets are a spell only around text. Where a value starts or ends, they are lists. */
static bool is_plain_text(CommandTokens *tokens, Nesting *nesting, const Tag *tag) {
    if (tag->closes && nesting->spells == 0)
        return true;
    size_t before = tokens->text.count;
    while (tokens->text.items[before - 1] == ' ')
        before--;
    if (!tag->closes && has_form(tag->spell, CT_FORM_BRACKETS) &&
        strchr("=:,[", tokens->text.items[before - 1]))
        return true;
    if (tag->closes)
        nesting->spells--;
    else if (!tag->is_whole && takes(tag->spell, "body"))
        nesting->spells++;
    return false;
}

/* The byte that stands for the tag which starts with this token; 0 if the command cannot go on. */
static int stand_in_for(CommandTokens *tokens, Nesting *nesting, int type) {
    size_t depth = nesting->has_else.count;
    switch (type) {
    case TOKEN_TAG_IF:
    case TOKEN_TAG_FOR:
        return PUSH(tokens->run, nesting->has_else, false) ? STANDS_FOR_BEGIN : 0;
    case TOKEN_TAG_ELIF:
    case TOKEN_TAG_ELSE:
        if (depth)
            nesting->has_else.items[depth - 1] = type == TOKEN_TAG_ELSE;
        return depth ? STANDS_FOR_NEXT : 0;
    case TOKEN_TAG_ENDIF:
    case TOKEN_TAG_ENDFOR:
        /* Running none of the branches is one more way through, which the scanner must check. */
        if (depth && !nesting->has_else.items[--nesting->has_else.count])
            add_stand_in(tokens, STANDS_FOR_NEXT, 0, 0);
        return depth ? STANDS_FOR_END : 0;
    case TOKEN_TAG_SET:
    case TOKEN_TAG_MACRO:
    case TOKEN_TAG_IMPORT:
    case TOKEN_TAG_FROM:
    case TOKEN_TAG_DO:
    case TOKEN_TAG_BREAK:
    case TOKEN_TAG_CONTINUE:
        return STANDS_FOR_STATEMENT;
    default:
        return type == TOKEN_END || ct_block_change(&(int){0}, type) < 0 ? 0 : STANDS_FOR_HOLE;
    }
}

/* The position after the tag that starts at `position`. A block other than `if` and `for` counts
 * as one tag, with its body. */
static size_t end_of_tag(CommandTokens *tokens, size_t position, bool is_branch) {
    int head = 0, depth = 0;
    for (const TypedToken *next; (next = peek(tokens, position)) && next->type != TOKEN_END;) {
        position++;
        depth += is_branch ? 0 : ct_block_change(&head, next->type);
        if (next->ends_tag && depth <= 0)
            break;
    }
    return position;
}

/* Gives the scanner text and stand-ins until it has found the command's end. */
static void scan_command(CommandTokens *tokens) {
    Nesting nesting = {0};
    size_t position = tokens->next_ahead;
    add_text(tokens, position++);
    for (TypedToken *next; needs_more(tokens, false) && (next = peek(tokens, position));) {
        const Tag *tag = next->type == TOKEN_SPELL ? tag_of(&next->token) : NULL;
        if (next->type == TOKEN_TEXT) {
            add_text(tokens, position++);
        } else if (tag && is_plain_text(tokens, &nesting, tag)) {
            next->type = TOKEN_TEXT;
            next->token.value = tag->spelling;
            tokens->ahead.count -= peek(tokens, position + 1) != NULL; /* the end of that tag */
        } else {
            int stand_in = stand_in_for(tokens, &nesting, next->type);
            if (!stand_in)
                break;
            size_t first = position;
            position = end_of_tag(tokens, first,
                                  stand_in != STANDS_FOR_HOLE && stand_in != STANDS_FOR_STATEMENT);
            add_stand_in(tokens, stand_in, first, position);
        }
    }
    needs_more(tokens, true);
}

/* Drops the first bytes of a text token. */
static void advance_text(Token *token, size_t size) {
    const char *rest = token->value.as.bytes + size;
    token->place = ct_advance_place(token->place, token->value.as.bytes, rest);
    token->value = substring(token->value, rest, end_of(token->value));
    token->start += (uint32_t)size;
}

/* The text token that has a byte of the scanner's text, cut to start there; or the tag's token. */
static size_t advance_to(CommandTokens *tokens, size_t offset) {
    tokens->next_stretch = 0;
    const Stretch *stretch = stretch_at(tokens, offset);
    stretch += stretch->first == stretch->end;
    TypedToken *found = &tokens->ahead.items[stretch->first];
    if (found->type == TOKEN_TEXT)
        advance_text(&found->token, offset - stretch->offset);
    return stretch->first;
}

/* Reads the command that the next text token starts with. */
static bool read_command(CommandTokens *tokens) {
    CommandScanner *scanner = &tokens->scanner;
    tokens->opener = tokens->ahead.items[tokens->next_ahead].token;
    tokens->text.count = tokens->stretches.count = tokens->next_stretch = 0;
    scan_command(tokens);
    if (tokens->run->failed) {
        tokens->next_ahead = tokens->ahead.count;
        return false;
    }
    ct_text text = {tokens->text.items, tokens->text.count};
    if (ct_queue_command(tokens, scanner, text)) {
        tokens->next_ahead = advance_to(tokens, scanner->end - 1);
        Token *rest = &tokens->ahead.items[tokens->next_ahead].token;
        advance_text(rest, 1);
        tokens->ready.items[tokens->ready.count - 1].token.end = rest->start;
        return true;
    }
    /* The tokens go on as they are, so that the parser can find the errors after this one. */
    size_t first = tokens->next_ahead;
    bool is_inside = scanner->problem && scanner->problem_at < text.length;
    size_t faulty = is_inside ? advance_to(tokens, scanner->problem_at) : first;
    ct_lexer_fail(tokens->lexer, tokens->ahead.items[faulty].token.place);
    for (size_t i = first; i < tokens->ahead.count; i++)
        tokens->ahead.items[i].may_hold_commands = false;
    return false;
}

/* Where the first command in some text starts, with the scanner at it; or else the text's size. */
static size_t find_command(CommandTokens *tokens, const Token *token) {
    ct_text text = ct_text_of(token->value);
    bool is_last = end_of(token->value) == tokens->lexer->limit;
    for (const char *at = text.bytes; (at = memchr(at, '<', (size_t)(end_of(token->value) - at)));
         at++) {
        size_t start = ct_command_look_back(text, 0, (size_t)(at - text.bytes));
        ct_command_start(&tokens->scanner, tokens->run, 0);
        tokens->scanner.is_template = true;
        if (ct_command_opens(&tokens->scanner, (ct_text){text.bytes + start, text.length - start},
                             is_last) == COMMAND_OPEN)
            return start;
    }
    return text.length;
}

int ct_next_command_token(CommandTokens *tokens, Token *token) {
    if (tokens->next_ready < tokens->ready.count) {
        *token = tokens->ready.items[tokens->next_ready].token;
        return tokens->ready.items[tokens->next_ready++].type;
    }
    tokens->ready.count = tokens->next_ready = 0;
    if (tokens->next_ahead == tokens->ahead.count)
        tokens->ahead.count = tokens->next_ahead = 0;
    TypedToken *next = tokens->lexer ? peek(tokens, tokens->next_ahead) : NULL;
    if (!next)
        return tokens->lexer ? TOKEN_ERROR : TOKEN_END;
    *token = next->token;
    size_t size = next->may_hold_commands ? find_command(tokens, token) : 0;
    if (!next->may_hold_commands || size == size_of(token->value)) {
        tokens->next_ahead++;
        return next->type;
    }
    if (size == 0)
        return read_command(tokens) ? ct_next_command_token(tokens, token) : TOKEN_ERROR;
    advance_text(&next->token, size);
    token->value = make_string(token->value.as.bytes, size, 0);
    token->end = next->token.start;
    return TOKEN_TEXT;
}
