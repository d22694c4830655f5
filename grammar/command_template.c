/* Commands in a template at the output stage.
 *
 * A body's nodes are laid out as one text, with a mark for each node that is not text, and that is
 * scanned as a reply is. Each command then becomes statements that build its arguments and run it,
 * so that what an expression gives is never lexed. */
#include "grammar/command_lexer.h"
#include "grammar/parser.h"
#include "runtime/map.h"
#include "runtime/scan.h"
#include "runtime/text.h"

/* A text node, or one mark. */
typedef struct Segment {
    size_t start, end;
    Node *node;
    Node **body;  /* of the branch that the mark begins; NULL if the template has none */
    size_t depth; /* of branches around it */
    Place place;  /* of the byte at `counted` */
    size_t counted;
} Segment;

typedef struct Expansion {
    Parser *parser;
    ct_run *run;
    VECTOR(char) bytes;
    VECTOR(Segment) segments;
    ct_text text;
    size_t segment; /* the one being read, which only goes forward */
    Node **tail;    /* where the next statement goes */
    Node *unused;   /* stands for a branch that the template does not have */
    Place place;
    CommandScanner scanner;
} Expansion;

static void expand_body(Parser *parser, Node **body);

static bool is_open_text(const Node *node) {
    return node->kind == NODE_TEXT && node->variant == 0;
}

/* ---- Laying a body out ---- */

static void add_segment(Expansion *expansion, Segment segment, const char *bytes, size_t size) {
    segment.start = segment.counted = expansion->bytes.count;
    segment.end = segment.start + size;
    segment.place = segment.node->place;
    /* The text keeps a NUL after it. */
    while (segment.end >= expansion->bytes.capacity)
        if (!ct_vector_grow(expansion->run, &expansion->bytes.items, &expansion->bytes.capacity, 1))
            return;
    memcpy(expansion->bytes.items + segment.start, bytes, size);
    expansion->bytes.items[expansion->bytes.count = segment.end] = '\0';
    (void)PUSH(expansion->run, expansion->segments, segment);
}

static void add_mark(Expansion *expansion, int mark, Segment segment) {
    add_segment(expansion, segment, &(char){(char)mark}, 1);
}

static bool prints_nothing(const Node *node) {
    switch (node->kind) {
    case NODE_SET:
    case NODE_SET_BLOCK:
    case NODE_MACRO:
    case NODE_IMPORT:
    case NODE_FROM:
    case NODE_DO:
    case NODE_BREAK:
    case NODE_CONTINUE:
        return true;
    default:
        return false;
    }
}

static void lay_out(Expansion *expansion, Node *nodes, size_t depth);

static void lay_out_branch(Expansion *expansion, int mark, Node *node, Node **body, size_t depth) {
    add_mark(expansion, mark,
             (Segment){.node = node, .body = body, .depth = depth + (mark == STANDS_FOR_NEXT)});
    lay_out(expansion, body ? *body : NULL, depth + 1);
}

/* Every `if` and `for` gets an `else`, since running none of its branches is one more way. */
static void lay_out_branches(Expansion *expansion, Node *node, size_t depth) {
    if (node->kind == NODE_FOR) {
        lay_out_branch(expansion, STANDS_FOR_BEGIN, node, &node->child[1], depth);
        lay_out_branch(expansion, STANDS_FOR_NEXT, node, &node->child[2], depth);
    }
    for (Node *branch = node->kind == NODE_IF ? node->child[0] : NULL; branch;
         branch = branch->next) {
        lay_out_branch(expansion, branch == node->child[0] ? STANDS_FOR_BEGIN : STANDS_FOR_NEXT,
                       node, &branch->child[1], depth);
        if (!branch->next && branch->child[0])
            lay_out_branch(expansion, STANDS_FOR_NEXT, node, NULL, depth);
    }
    add_mark(expansion, STANDS_FOR_END, (Segment){.node = node, .depth = depth + 1});
}

static void lay_out(Expansion *expansion, Node *nodes, size_t depth) {
    for (Node *node = nodes; node && !expansion->run->failed; node = node->next) {
        Segment segment = {.node = node, .depth = depth};
        if (is_open_text(node))
            add_segment(expansion, segment, node->value.as.bytes, size_of(node->value));
        else if (node->kind == NODE_IF || node->kind == NODE_FOR)
            lay_out_branches(expansion, node, depth);
        else
            add_mark(expansion, prints_nothing(node) ? STANDS_FOR_STATEMENT : STANDS_FOR_HOLE,
                     segment);
    }
}

static Segment *segment_at(Expansion *expansion, size_t offset) {
    while (expansion->segment + 1 < expansion->segments.count &&
           expansion->segments.items[expansion->segment].end <= offset)
        expansion->segment++;
    return &expansion->segments.items[expansion->segment];
}

static Place place_at(Expansion *expansion, size_t offset) {
    Segment *segment = segment_at(expansion, offset);
    if (!is_open_text(segment->node) || offset <= segment->counted)
        return segment->place;
    segment->place = ct_advance_place(segment->place, expansion->text.bytes + segment->counted,
                                      expansion->text.bytes + offset);
    segment->counted = offset;
    return segment->place;
}

/* ---- Making nodes ---- */

static void append(Expansion *expansion, Node *node) {
    node->next = NULL;
    *expansion->tail = node;
    expansion->tail = &node->next;
}

static Node *make(Expansion *expansion, NodeKind kind, ct_value value, Node *first, Node *second) {
    return node_of(expansion->parser, kind, (Token){expansion->place, value}, first, second);
}

static Node *constant(Expansion *expansion, ct_value value) {
    return make(expansion, NODE_CONSTANT, value, NULL, NULL);
}

/* No template can spell these variables' names. */
static Node *builder_variable(Expansion *expansion) {
    return make(expansion, NODE_NAME, LITERAL("#builder"), NULL, NULL);
}
static Node *text_variable(Expansion *expansion) {
    return make(expansion, NODE_NAME, LITERAL("#text"), NULL, NULL);
}

static void append_step(Expansion *expansion, BuildStep step, Node *value) {
    Node *arguments = constant(expansion, ct_integer(step));
    /* The VM notes the place of a call with a named argument, which notices need. */
    arguments->next = make(expansion, NODE_KEYWORD, LITERAL("value"), value, NULL);
    Node *call = make(expansion, NODE_FILTER, LITERAL(BUILD_COMMAND), builder_variable(expansion),
                      arguments);
    append(expansion, make(expansion, NODE_DO, ct_none(), call, NULL));
}

static void append_constant_step(Expansion *expansion, BuildStep step, ct_value value) {
    append_step(expansion, step, constant(expansion, value));
}

static void expand_inside(Parser *parser, Node *node) {
    bool is_exact = node->kind == NODE_COMMAND || (node->kind == NODE_SPELL && node->variant);
    for (int i = 0; i < MOST_CHILDREN && node->kind > NODE_PRINT && !is_exact; i++)
        expand_body(parser, &node->child[i]);
}

/* Puts back the node that a mark stands for. A branch is emptied, to take what follows. */
static void append_mark(Expansion *expansion, const Segment *segment) {
    uint8_t mark = (uint8_t)expansion->text.bytes[segment->start];
    if (mark != STANDS_FOR_NEXT && mark != STANDS_FOR_END)
        append(expansion, segment->node);
    if (mark == STANDS_FOR_END) {
        expansion->tail = &segment->node->next;
    } else if (mark == STANDS_FOR_BEGIN || mark == STANDS_FOR_NEXT) {
        expansion->tail = segment->body ? segment->body : &expansion->unused;
        *expansion->tail = NULL;
    } else {
        expand_inside(expansion->parser, segment->node);
    }
}

static void append_text(Expansion *expansion, size_t start, size_t end, unsigned flags) {
    const char *bytes = expansion->text.bytes;
    Token token = {place_at(expansion, start),
                   command_text(expansion->run, bytes + start, bytes + end, flags)};
    if (start < end)
        append(expansion, node_of(expansion->parser, NODE_TEXT, token, NULL, NULL));
}

/* Renders a piece that has holes, and gives the variable that then holds it. */
static Node *append_capture(Expansion *expansion, const CommandPiece *piece) {
    Node *body = NULL, **tail = expansion->tail;
    expansion->tail = &body;
    for (size_t at = piece->start; at < piece->end && !expansion->run->failed;) {
        const Segment *segment = segment_at(expansion, at);
        size_t end = segment->end < piece->end ? segment->end : piece->end;
        if (is_open_text(segment->node))
            append_text(expansion, at, end, piece->flags);
        else
            append_mark(expansion, segment);
        at = end;
    }
    expansion->tail = tail;
    append(expansion, ct_node(expansion->parser, NODE_SET_BLOCK, expansion->place,
                              text_variable(expansion), NULL, body));
    return text_variable(expansion);
}

/* The expression that is all of a piece, or NULL. */
static Node *lone_expression(Expansion *expansion, const CommandPiece *piece) {
    const Node *node = segment_at(expansion, piece->start)->node;
    bool is_alone = piece->kind == PIECE_WORD && piece->end == piece->start + 1;
    return is_alone && node->kind == NODE_PRINT && node->child[0] && !node->child[0]->next
               ? node->child[0]
               : NULL;
}

static void append_value(Expansion *expansion, const CommandPiece *piece) {
    Node *expression = lone_expression(expansion, piece);
    if (expression) {
        bool fills_list = piece[-1].kind == PIECE_LIST && piece[1].kind == PIECE_CLOSE;
        expansion->place = expression->place;
        append_step(expansion, fills_list ? BUILD_ITEMS : BUILD_ADD, expression);
    } else if (piece->flags & PIECE_HAS_HOLES) {
        append_step(expansion, BUILD_ADD, append_capture(expansion, piece));
    } else {
        append_constant_step(
            expansion, BUILD_ADD,
            piece_value(expansion->run, piece, expansion->text.bytes + piece->start));
    }
}

static void append_bracket(Expansion *expansion, const CommandPiece *piece) {
    if (piece->kind == PIECE_CLOSE) {
        PieceKind kind = expansion->scanner.pieces.items[piece->outer].kind;
        if (kind == PIECE_CALL)
            append_constant_step(expansion, BUILD_MAP, ct_none());
        append_constant_step(expansion,
                             kind == PIECE_ARGUMENTS ? BUILD_ARGUMENTS
                             : kind >= PIECE_LIST    ? BUILD_LIST
                                                     : BUILD_MAP,
                             ct_none());
        return;
    }
    append_constant_step(expansion, BUILD_OPEN, ct_none());
    if (piece->kind == PIECE_ARTIFACT) {
        append_constant_step(expansion, BUILD_ADD, LITERAL("$artifact"));
    } else if (piece->kind == PIECE_CALL) {
        append_constant_step(expansion, BUILD_ADD, LITERAL("$call"));
        append_constant_step(
            expansion, BUILD_ADD,
            make_string(expansion->text.bytes + piece->start, piece->end - piece->start, 0));
        append_constant_step(expansion, BUILD_ADD, LITERAL("args"));
        append_constant_step(expansion, BUILD_OPEN, ct_none());
    }
}

static ct_value command_name(const Expansion *expansion) {
    const CommandScanner *scanner = &expansion->scanner;
    return make_string(expansion->text.bytes + scanner->name, scanner->name_end - scanner->name, 0);
}

static void append_command(Expansion *expansion) {
    const CommandScanner *scanner = &expansion->scanner;
    Place place = expansion->place;
    Node *body = NULL, **tail = expansion->tail;
    expansion->tail = &body;
    Node *start = make(expansion, NODE_FILTER, LITERAL(START_COMMAND),
                       constant(expansion, command_name(expansion)), NULL);
    append(expansion, make(expansion, NODE_SET, ct_none(), builder_variable(expansion), start));
    for (size_t i = 0; i < scanner->pieces.count && !expansion->run->failed; i++) {
        const CommandPiece *piece = &scanner->pieces.items[i];
        if (piece->kind <= PIECE_CLOSE)
            append_bracket(expansion, piece);
        else if (piece->kind == PIECE_CONTROL)
            append_mark(expansion, segment_at(expansion, piece->start));
        else
            append_value(expansion, piece);
        expansion->place = place;
    }
    expansion->tail = tail;
    /* Arguments are values, and not HTML. This gives the variables a scope, too. */
    Node *scope =
        make(expansion, NODE_AUTOESCAPE, ct_none(), constant(expansion, ct_boolean(false)), body);
    append(expansion, make(expansion, NODE_COMMAND, command_name(expansion), scope, NULL));
}

/* ---- Finding commands ---- */

/* Keys in a branch, and keys with holes, are checked as the template runs. */
static void check_keys(Expansion *expansion) {
    ct_run *run = expansion->run;
    CommandScanner *scanner = &expansion->scanner;
    Map *seen = map_new(run, scanner->pieces.count);
    size_t branches = 0;
    for (size_t i = 0; seen && i < scanner->pieces.count && !scanner->problem; i++) {
        const CommandPiece *piece = &scanner->pieces.items[i];
        const char *bytes = expansion->text.bytes + piece->start;
        if (piece->kind == PIECE_CONTROL)
            count_branch(&branches, (uint8_t)*bytes);
        if (piece->kind != PIECE_KEY || branches || piece->flags & PIECE_HAS_HOLES)
            continue;
        size_t count = seen->count;
        ct_value key = piece_value(run, piece, bytes);
        if (!run->failed &&
            ct_put(run, map_value(seen), ct_format(run, "%zu %.*s", piece->outer, STRING_ARGS(key)),
                   ct_none()) &&
            seen->count == count)
            refuse_command(scanner, piece->start, "this key is given twice; give it once");
    }
}

/* The next `<` that a bar may follow, in the bytes from `start` to `end`; NULL if there is none. */
static const char *find_angle(const char *start, const char *end) {
    while ((start = memchr(start, '<', (size_t)(end - start))) && start + 1 < end &&
           start[1] != '|' && start[1] != '\xef')
        start++;
    return start && start + 1 < end ? start : NULL;
}

/* Whether a command opens from `start` to `end`. If so, the scanner is at it. */
static bool find_command(Expansion *expansion, size_t start, size_t end) {
    const char *bytes = expansion->text.bytes;
    for (const char *at = bytes + start; (at = find_angle(at, bytes + end)); at++) {
        ct_command_start(&expansion->scanner, expansion->run,
                         ct_command_look_back(expansion->text, start, (size_t)(at - bytes)));
        expansion->scanner.is_template = true;
        if (ct_command_opens(&expansion->scanner, expansion->text, true) == COMMAND_OPEN)
            return true;
    }
    return false;
}

/* Takes text, up to and with the first command in it, and gives where that ends. */
static size_t take_text(Expansion *expansion, size_t start, size_t end) {
    CommandScanner *scanner = &expansion->scanner;
    bool has_command = find_command(expansion, start, end);
    append_text(expansion, start, has_command ? scanner->start : end, 0);
    if (!has_command)
        return end;
    expansion->place = place_at(expansion, scanner->start);
    if (ct_command_scan(scanner, expansion->text, true) == COMMAND_COMPLETE)
        check_keys(expansion);
    if (scanner->problem) {
        ct_fail_command(scanner, expansion->text);
        bool is_inside = scanner->problem_at < expansion->text.length;
        ct_lexer_fail(&expansion->parser->lexer,
                      is_inside ? place_at(expansion, scanner->problem_at) : expansion->place);
    } else {
        append_command(expansion);
    }
    return scanner->end;
}

static void rebuild(Parser *parser, Node **body) {
    Expansion expansion = {.parser = parser, .run = parser->run, .tail = body};
    lay_out(&expansion, *body, 0);
    expansion.text = (ct_text){expansion.bytes.items, expansion.bytes.count};
    *body = NULL;
    for (size_t at = 0; at < expansion.text.length && !parser->run->failed;) {
        const Segment *segment = segment_at(&expansion, at);
        if (segment->depth == 0 && is_open_text(segment->node)) {
            at = take_text(&expansion, at, segment->end);
            continue;
        }
        /* A branch outside any command is a body of its own. */
        if (segment->depth == 0) {
            append(&expansion, segment->node);
            expand_inside(parser, segment->node);
        }
        at = segment->end;
    }
}

static void expand_body(Parser *parser, Node **body) {
    for (const Node *node = *body; node; node = node->next) {
        if (is_open_text(node) && find_angle(node->value.as.bytes, end_of(node->value))) {
            rebuild(parser, body);
            return;
        }
    }
    for (Node *node = *body; node && !parser->run->failed; node = node->next)
        expand_inside(parser, node);
}

void ct_expand_commands(Parser *parser, Node *tree) {
    expand_inside(parser, tree);
}
