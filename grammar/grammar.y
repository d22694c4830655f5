// The grammar of templates, and of the spells and commands in replies. The lexer has already
// decided which words are keywords, and has joined `{%` with the tag's name.

%name ct_lemon_
%token_prefix TOKEN_
%token_type {Token *}
%default_type {Node *}
%extra_context {Parser *parser}
%stack_size 0

%include {
#include <stdlib.h>

#include "grammar/parser.h"
#include "runtime/arithmetic.h"

/* Lemon's template has variables that only some grammars use, and a test that only some can fail. */
#pragma GCC diagnostic ignored "-Wunused-variable"
#pragma GCC diagnostic ignored "-Wtype-limits"
#define ct_lemon__ENGINEALWAYSONSTACK
/* Declared so that Lemon's steps are inlined: a call for each token and each rule would cost as
 * much as they do. */
struct yyParser;
ALWAYS_INLINE void ct_lemon_(void *engine, int type, Token *token);
ALWAYS_INLINE unsigned short yy_reduce(struct yyParser *engine, unsigned rule, int type, Token *token, Parser *parser);

/* Lemon's stack grows in the arena. `p` is its parser, in the one function that allocates. Newer
 * versions of Lemon pass these macros one more argument. */
static void *grow_stack(Parser *parser, size_t size) {
    if (size <= parser->stack_size)
        return parser->stack;
    void *grown = allocate(parser->run, size);
    if (!grown)
        return NULL;
    parser->stack = parser->stack ? memcpy(grown, parser->stack, parser->stack_size) : grown;
    parser->stack_size = size;
    return grown;
}
#define malloc(size) grow_stack(p->parser, size)
#define realloc(old, size, ...) grow_stack(p->parser, size)
#define free(block, ...) ((void)(block))

#define NODE(kind, at, ...) NODE_(NODE_##kind, ANCHOR(at), __VA_ARGS__, NULL, NULL, NULL)
#define NODE_(kind, anchor, a, b, c, ...) ct_node(parser, kind, anchor, a, b, c)
#define LEAF(kind, token) ct_node_leaf(parser, NODE_##kind, token)
#define VARIABLE(token) ct_node_name(parser, token)
#define NAMED(kind, token, a, b) with_value(NODE(kind, token, a, b), (token)->value)
#define CHAIN(kind, at, left, right) ct_node_chain(parser, NODE_##kind, ANCHOR(at), left, right)
#define BINARY(name, at, left, right) with_variant(NODE(OPERATOR, at, left, right), OPERATOR_##name)
#define CALL(at, arguments) NODE(CALL, at, NULL, ct_check_arguments(parser, (arguments).first))
#define NO_BOUND ct_node_constant(parser, ANCHOR(parser->token), ct_none())
#define NO_NODES ((Nodes){NULL, NULL})
}

%syntax_error { parser->is_stuck = true; }

// The first precedence, lowest of all, makes a rule yield to any token that could extend it.
%nonassoc YIELDS.
%right IF ELSE.
%left OR.
%left AND.
%right NOT.
%left PLUS MINUS.
%left TILDE.
%left STAR SLASH SLASH_SLASH PERCENT.
%left STAR_STAR.
%left LEFT_PAREN.
// Where a rule that skips levels of expression fits as well as the long way, the higher one wins.
%nonassoc SKIPS_ONE.
%nonassoc SKIPS_TWO.

template ::= body(B). { parser->tree = ct_node(parser, NODE_TEMPLATE, (Anchor){{1, 1}, 0}, NULL, B.first, NULL); }

%type body {Nodes}
body(A) ::= .                      { A = NO_NODES; }
body(A) ::= body(A) statement(S).  { A = appended(A, S); }
// The commonest statements join their body in one step.
body(A) ::= body(A) TEXT(T).                               { A = appended(A, LEAF(TEXT, T)); }
body(A) ::= body(A) BEGIN_PRINT(T) expression(E) END_PRINT. { A = appended(A, NODE(PRINT, T, E)); }

// Like Python, Jinja lets a colon end the head of a block.
%type block {Nodes}
block(A) ::= END_TAG body(B).       { A = B; }
block(A) ::= COLON END_TAG body(B). { A = B; }

// ---- Statements ----

statement(A) ::= EXACT_TEXT(T).                      { A = LEAF(TEXT, T); }
statement(A) ::= BEGIN_PRINT(T) tuple(E) END_PRINT.  { A = NODE(PRINT, T, E); }
statement(A) ::= TAG_PRINT(T) END_TAG.               { A = NODE(PRINT, T, NULL); }
statement(A) ::= TAG_PRINT(T) items(I) END_TAG.      { A = NODE(PRINT, T, I.first); }
statement(A) ::= TAG_DO(T) values(V) END_TAG.        { A = NODE(DO, T, V); }
statement(A) ::= TAG_BREAK(T) END_TAG.               { A = NODE(BREAK, T, NULL); }
statement(A) ::= TAG_CONTINUE(T) END_TAG.            { A = NODE(CONTINUE, T, NULL); }

statement(A) ::= branches(B) TAG_ENDIF END_TAG. { A = NODE(IF, B.first, B.first); }
statement(A) ::= branches(B) TAG_ELSE(T) block(E) TAG_ENDIF END_TAG. {
    A = NODE(IF, B.first, appended(B, NODE(BRANCH, T, NULL, E.first)).first);
}
%type branches {Nodes}
branches(A) ::= TAG_IF(T) conditions(C) block(B).               { A = only(NODE(BRANCH, T, C, B.first)); }
branches(A) ::= branches(A) TAG_ELIF(T) conditions(C) block(B). { A = appended(A, NODE(BRANCH, T, C, B.first)); }

statement(A) ::= TAG_FOR(T) clause(C) block(B) TAG_ENDFOR END_TAG. {
    A = with_variant(NODE(FOR, T, C, B.first), C->variant);
}
statement(A) ::= TAG_FOR(T) clause(C) block(B) TAG_ELSE block(E) TAG_ENDFOR END_TAG. {
    A = with_variant(NODE(FOR, T, C, B.first, E.first), C->variant);
}
clause(A) ::= source(A).
clause(A) ::= source(S) RECURSIVE.                          { A = with_variant(S, true); }
source(A) ::= targets(T) IN conditions(I).                  { A = NODE(CLAUSE, I, T, I); }
source(A) ::= targets(T) IN conditions(I) IF expression(F). { A = NODE(CLAUSE, I, T, I, F); }

statement(A) ::= TAG_SET(T) targets(X) ASSIGN values(V) END_TAG. { A = NODE(SET, T, X, V); }
statement(A) ::= TAG_SET(T) targets(X) block(B) TAG_ENDSET END_TAG. {
    A = NODE(SET_BLOCK, T, X, B.first);
}
statement(A) ::= TAG_SET(T) targets(X) PIPE filters(F) block(B) TAG_ENDSET END_TAG. {
    A = NODE(SET_BLOCK, T, X, B.first, F);
}
statement(A) ::= TAG_FILTER(T) filters(F) block(B) TAG_ENDFILTER END_TAG. {
    A = NODE(FILTER_BLOCK, T, NULL, B.first, F);
}
filters(A) ::= filter(A).
filters(A) ::= filters(S) PIPE filter(F). { A = ct_node_attach(parser, S, F); }

statement(A) ::= TAG_WITH(T) block(B) TAG_ENDWITH END_TAG.             { A = NODE(WITH, T, NULL, B.first); }
statement(A) ::= TAG_WITH(T) bindings(S) block(B) TAG_ENDWITH END_TAG. { A = NODE(WITH, T, S.first, B.first); }
%type bindings {Nodes}
bindings(A) ::= binding(B).                   { A = only(B); }
bindings(A) ::= bindings(A) COMMA binding(B). { A = appended(A, B); }
binding(A) ::= targets(X) ASSIGN(T) expression(V). { A = NODE(SET, T, X, V); }

statement(A) ::= TAG_AUTOESCAPE(T) expression(S) block(B) TAG_ENDAUTOESCAPE END_TAG. {
    A = NODE(AUTOESCAPE, T, S, B.first);
}
statement(A) ::= TAG_GENERATION(T) block(B) TAG_ENDGENERATION END_TAG. { A = NODE(GENERATION, T, NULL, B.first); }

statement(A) ::= TAG_MACRO(T) NAME(N) LEFT_PAREN signature(P) block(B) TAG_ENDMACRO END_TAG. {
    A = starting_at(T, NAMED(MACRO, N, P, B.first));
}
statement(A) ::= TAG_CALL(T) caller(P) expression(C) block(B) TAG_ENDCALL END_TAG. {
    A = NODE(CALL_BLOCK, T, P, B.first, C);
}
caller(A) ::= .                             { A = NULL; }
caller(A) ::= CALLER_PAREN signature(P).    { A = P; }
signature(A) ::= RIGHT_PAREN.               { A = NULL; }
signature(A) ::= parameters(P) RIGHT_PAREN. { A = P.first; }
%type parameters {Nodes}
parameters(A) ::= parameter(P).                     { A = only(P); }
parameters(A) ::= parameters(A) COMMA parameter(P). { A = appended(A, P); }
parameter(A) ::= NAME(N).                           { A = LEAF(KEYWORD, N); }
parameter(A) ::= keyword(A).

// ---- The agent language. A spell's opening and closing tags are each one statement. ----

statement(A) ::= REFERENCE(T). { A = ct_node_reference(parser, T); }
statement(A) ::= TAG_MESSAGE(T) expression(R) block(B) TAG_ENDMESSAGE END_TAG. {
    A = NODE(MESSAGE, T, R, B.first);
}
statement(A) ::= TAG_MESSAGE(T) expression(R) COMMA keywords(K) block(B) TAG_ENDMESSAGE END_TAG. {
    A = NODE(MESSAGE, T, ct_node_message_header(parser, R, K.first), B.first);
}
%type keywords {Nodes}
keywords(A) ::= keyword(K).                   { A = only(K); }
keywords(A) ::= keywords(A) COMMA keyword(K). { A = appended(A, K); }
statement(A) ::= TAG_MESSAGES(T) expression(L) END_TAG. {
    A = NODE(MESSAGES, T, ct_node_builtin(parser, ANCHOR(T), LITERAL(ROW_MESSAGES), L));
}
statement(A) ::= TAG_MESSAGES(T) expression(L) COMMA keyword(K) END_TAG. {
    A = NODE(MESSAGES, T, ct_node_builtin(parser, ANCHOR(T), LITERAL(ROW_MESSAGES), appended(only(L), K).first));
}
statement(A) ::= optional(O) block(B) TAG_ENDOPTIONAL END_TAG. { A = ct_node_optional(parser, O, B, NULL); }
statement(A) ::= optional(O) block(B) TAG_ELSE block(E) TAG_ENDOPTIONAL END_TAG. {
    A = ct_node_optional(parser, O, B, E.first);
}
optional(A) ::= TAG_OPTIONAL(T).               { A = ct_node_builtin(parser, ANCHOR(T), LITERAL(ROW_OPTIONAL), NULL); }
optional(A) ::= TAG_OPTIONAL(T) expression(P). { A = ct_node_builtin(parser, ANCHOR(T), LITERAL(ROW_OPTIONAL), P); }
statement(A) ::= SPELL(T) attributes(L) END_SPELL. {
    A = NODE(TAG, T, L.first);
    A->tag = tag_of(T);
}
%type attributes {Nodes}
attributes(A) ::= .                                   { A = NO_NODES; }
attributes(A) ::= attributes(A) ATTRIBUTE(N) body(B). { A = appended(A, NAMED(ATTRIBUTE, N, NULL, B.first)); }

// ---- Commands. Their lexer has dealt with quotes, commas and signs: see command/tokens.h. ----

statement(A) ::= OPEN_COMMAND(T) body(B) CLOSE. { A = ct_node_command(parser, T, B.first); }
statement(A) ::= member(M).                     { A = NODE(APPEND, M, M); }
member(A) ::= VALUE(T).                         { A = LEAF(CONSTANT, T); }
member(A) ::= OPEN_STRING(T) body(B) CLOSE.     { A = NODE(CAPTURE, T, NULL, B.first); }
member(A) ::= OPEN_WORD(T) body(B) CLOSE.       { A = ct_node_command_word(parser, T, B.first); }
member(A) ::= OPEN_LIST(T) body(B) CLOSE.       { A = ct_node_command_list(parser, T, B.first); }
member(A) ::= OPEN_MAP(T) body(B) CLOSE.        { A = ct_node_command_map(parser, T, B.first); }
member(A) ::= OPEN_CALL(T) body(B) CLOSE.       { A = ct_node_command_call(parser, T, B.first); }
member(A) ::= OPEN_ARTIFACT(T) body(B) CLOSE.   { A = ct_node_command_artifact(parser, T, B.first); }

// ---- Recovery. After an error, parser.c gives INVALID and then the end of the tag. Lemon drops
// what it had of that tag, and an error node takes its place. A block keeps its body. ----

%token INVALID.
bad_tag(A) ::= error END_TAG|END_PRINT(T).                           { A = NODE(ERROR, T, NULL); }
statement(A) ::= bad_tag(A).
statement(A) ::= TAG_SET(T) targets(X) ASSIGN bad_tag(E).            { A = NODE(SET, T, X, E); }
branches(A) ::= TAG_IF(T) bad_tag(E) body(B).                        { A = only(NODE(BRANCH, T, E, B.first)); }
branches(A) ::= branches(A) TAG_ELIF(T) bad_tag(E) body(B).          { A = appended(A, NODE(BRANCH, T, E, B.first)); }
bad_head(A) ::= TAG_FOR bad_tag(E).        { A = E; }
bad_head(A) ::= TAG_WITH bad_tag(E).       { A = E; }
bad_head(A) ::= TAG_MACRO bad_tag(E).      { A = E; }
bad_head(A) ::= TAG_CALL bad_tag(E).       { A = E; }
bad_head(A) ::= TAG_FILTER bad_tag(E).     { A = E; }
bad_head(A) ::= TAG_BLOCK bad_tag(E).      { A = E; }
bad_head(A) ::= TAG_AUTOESCAPE bad_tag(E). { A = E; }
bad_head(A) ::= TAG_MESSAGE bad_tag(E).    { A = E; }
bad_head(A) ::= TAG_OPTIONAL bad_tag(E).   { A = E; }
bad_block(A) ::= bad_head(H) body(B).      { A = NODE(ERROR, H, NULL, B.first); }
bad_block(A) ::= bad_block(A) TAG_ELSE END_TAG body.
statement(A) ::= bad_block(A) TAG_ENDFOR|TAG_ENDWITH|TAG_ENDMACRO|TAG_ENDCALL|TAG_ENDFILTER|TAG_ENDBLOCK|TAG_ENDAUTOESCAPE|TAG_ENDMESSAGE|TAG_ENDOPTIONAL END_TAG.

// ---- Inheritance, includes and imports ----

statement(A) ::= TAG_EXTENDS(T) expression(E) END_TAG. { A = NODE(EXTENDS, T, E); }
statement(A) ::= named_block(A) END_TAG. { A->end = parser->taken_end; }
statement(A) ::= named_block(A) NAME(N) END_TAG. {
    A->end = parser->taken_end;
    if (!parser->run->failed && !same_string(N->value, A->value))
        SYNTAX_ERROR(&parser->lexer, N->place, "expected '%.*s', the name of the block that ends here", STRING_ARGS(A->value));
}
named_block(A) ::= TAG_BLOCK(T) NAME(N) scoped(S) required(R) block(B) TAG_ENDBLOCK. {
    A = with_variant(starting_at(T, NAMED(BLOCK, N, NULL, B.first)), S | R);
    A->holds = (A->holds & ~HOLDS_MACRO_NAME) | (S ? HOLDS_LOOP : 0);
}
%type scoped {int}
%type required {int}
scoped(A) ::= .           { A = 0; }
scoped(A) ::= SCOPED.     { A = BLOCK_SCOPED; }
required(A) ::= .         { A = 0; }
required(A) ::= REQUIRED. { A = BLOCK_REQUIRED; }

statement(A) ::= TAG_INCLUDE(T) expression(E) missing(M) END_TAG. {
    A = with_variant(NODE(INCLUDE, T, E), M | WITH_CONTEXT);
}
statement(A) ::= TAG_INCLUDE(T) expression(E) missing(M) context(C) END_TAG. {
    A = with_variant(NODE(INCLUDE, T, E), M | C);
}
statement(A) ::= TAG_IMPORT(T) expression(E) AS NAME(N) import_end(C). {
    A = with_variant(starting_at(T, NAMED(IMPORT, N, E, NULL)), C);
}
statement(A) ::= TAG_FROM(T) expression(E) IMPORT imports(I) import_end(C). {
    A = with_variant(NODE(FROM, T, E, I.first), C);
}
statement(A) ::= TAG_FROM(T) expression(E) IMPORT imports(I) COMMA context(C) END_TAG. {
    A = with_variant(NODE(FROM, T, E, I.first), C);
}
%type missing {int}
%type context {int}
%type import_end {int}
missing(A) ::= .                { A = 0; }
missing(A) ::= IGNORE_MISSING.  { A = IGNORE_MISSING; }
context(A) ::= WITH_CONTEXT.    { A = WITH_CONTEXT; }
context(A) ::= WITHOUT_CONTEXT. { A = 0; }
import_end(A) ::= END_TAG.      { A = 0; }
import_end(A) ::= context(A) END_TAG.
%type imports {Nodes}
imports(A) ::= import(I).                  { A = only(I); }
imports(A) ::= imports(A) COMMA import(I). { A = appended(A, I); }
import(A) ::= NAME(N).                     { A = NAMED(KEYWORD, N, VARIABLE(N), NULL); }
import(A) ::= NAME(N) AS NAME(L).          { A = NAMED(KEYWORD, N, VARIABLE(L), NULL); }

// ---- Targets of assignment ----

targets(A) ::= target(A).
targets(A) ::= target_list(L).           { A = NODE(TUPLE, L.first, L.first); }
targets(A) ::= target_list(L) target(T). { A = NODE(TUPLE, L.first, appended(L, T).first); }
%type target_list {Nodes}
target_list(A) ::= target(T) COMMA.                { A = only(T); }
target_list(A) ::= target_list(A) target(T) COMMA. { A = appended(A, T); }
target(A) ::= NAME(N).                             { A = VARIABLE(N); }
target(A) ::= NAME(N) DOT NAME(M).                 { A = NAMED(MEMBER, M, VARIABLE(N), NULL); }
target(A) ::= LEFT_PAREN(T) RIGHT_PAREN.           { A = NODE(TUPLE, T, NULL); }
target(A) ::= LEFT_PAREN targets(T) RIGHT_PAREN.   { A = T; }

// ---- Expressions ----

// One expression, or a tuple without parentheses.
values(A) ::= expression(A).
values(A) ::= tuple(A).
tuple(A) ::= items(I) COMMA.               { A = NODE(TUPLE, I.first, I.first); }
tuple(A) ::= items(I) COMMA expression(E). { A = NODE(TUPLE, I.first, appended(I, E).first); }
%type items {Nodes}
items(A) ::= expression(E).                { A = only(E); }
items(A) ::= items(A) COMMA expression(E). { A = appended(A, E); }

// The same where `if` means something else.
conditions(A) ::= logic(A).
conditions(A) ::= postfix(A). [SKIPS_TWO]
conditions(A) ::= condition_list(L).          { A = NODE(TUPLE, L.first, L.first); }
conditions(A) ::= condition_list(L) logic(E). { A = NODE(TUPLE, L.first, appended(L, E).first); }
%type condition_list {Nodes}
condition_list(A) ::= logic(E) COMMA.                   { A = only(E); }
condition_list(A) ::= condition_list(A) logic(E) COMMA. { A = appended(A, E); }

expression(A) ::= logic(A).
expression(A) ::= postfix(A). [SKIPS_TWO]
expression(A) ::= applied(A). [SKIPS_TWO]
expression(A) ::= expression(Y) IF(T) logic(C).                    { A = NODE(CHOICE, T, C, Y); }
expression(A) ::= expression(Y) IF(T) logic(C) ELSE expression(N). { A = NODE(CHOICE, T, C, Y, N); }

logic(A) ::= sum(A).
logic(A) ::= postfix(A). [SKIPS_ONE]
logic(A) ::= applied(A). [SKIPS_ONE]
logic(A) ::= sum(L) relations(R).      { A = NODE(COMPARE, R.first, L, R.first); }
logic(A) ::= NOT(T) logic(E).          { A = NODE(NOT, T, E); }
logic(A) ::= logic(L) AND(T) logic(R). { A = CHAIN(AND, T, L, R); }
logic(A) ::= logic(L) OR(T) logic(R).  { A = CHAIN(OR, T, L, R); }

%type relations {Nodes}
relations(A) ::= relation(R).              { A = only(R); }
relations(A) ::= relations(A) relation(R). { A = appended(A, R); }
relation(A) ::= EQUAL(T) sum(E).         { A = with_variant(NODE(RELATION, T, E), COMPARE_EQUAL); }
relation(A) ::= NOT_EQUAL(T) sum(E).     { A = with_variant(NODE(RELATION, T, E), COMPARE_NOT_EQUAL); }
relation(A) ::= LESS(T) sum(E).          { A = with_variant(NODE(RELATION, T, E), COMPARE_LESS); }
relation(A) ::= LESS_EQUAL(T) sum(E).    { A = with_variant(NODE(RELATION, T, E), COMPARE_LESS_EQUAL); }
relation(A) ::= GREATER(T) sum(E).       { A = with_variant(NODE(RELATION, T, E), COMPARE_GREATER); }
relation(A) ::= GREATER_EQUAL(T) sum(E). { A = with_variant(NODE(RELATION, T, E), COMPARE_GREATER_EQUAL); }
relation(A) ::= IN(T) sum(E).            { A = with_variant(NODE(RELATION, T, E), COMPARE_IN); }
relation(A) ::= NOT_IN(T) sum(E).        { A = with_variant(NODE(RELATION, T, E), COMPARE_NOT_IN); }

sum(A) ::= postfix(A). [YIELDS]
sum(A) ::= applied(A). [YIELDS]
sum(A) ::= signed(A).
sum(A) ::= sum(L) PLUS(T) sum(R).        { A = CHAIN(SUM, T, L, R); }
sum(A) ::= sum(L) TILDE(T) sum(R).       { A = CHAIN(CONCATENATE, T, L, R); }
sum(A) ::= sum(L) MINUS(T) sum(R).       { A = BINARY(SUBTRACT, T, L, R); }
sum(A) ::= sum(L) STAR(T) sum(R).        { A = BINARY(MULTIPLY, T, L, R); }
sum(A) ::= sum(L) SLASH(T) sum(R).       { A = BINARY(DIVIDE, T, L, R); }
sum(A) ::= sum(L) SLASH_SLASH(T) sum(R). { A = BINARY(FLOOR_DIVIDE, T, L, R); }
sum(A) ::= sum(L) PERCENT(T) sum(R).     { A = BINARY(MODULO, T, L, R); }
sum(A) ::= sum(L) STAR_STAR(T) sum(R).   { A = BINARY(POWER, T, L, R); }

// Filters and tests bind looser than a sign: `-x | abs` is the absolute value of `-x`.
applied(A) ::= postfix(S) PIPE filter(F).    { A = ct_node_attach(parser, S, F); }
applied(A) ::= signed(S) PIPE filter(F).     { A = ct_node_attach(parser, S, F); }
applied(A) ::= applied(S) PIPE filter(F).    { A = ct_node_attach(parser, S, F); }
applied(A) ::= applied(S) call(C).           { A = ct_node_attach(parser, S, C); }
applied(A) ::= subject(S) test(P).           { A = ct_node_attach(parser, S, P); }
applied(A) ::= subject(S) NOT(T) test(P).    { A = NODE(NOT, T, ct_node_attach(parser, S, P)); }
subject(A) ::= postfix(A) IS.
subject(A) ::= signed(A) IS.
subject(A) ::= applied(A) IS.

filter(A) ::= dotted(N). [YIELDS]            { A = LEAF(FILTER, N); }
filter(A) ::= dotted(N) call(C).             { A = NAMED(FILTER, N, NULL, C->arguments); }
test(A) ::= dotted(N). [YIELDS]              { A = LEAF(TEST, N); }
test(A) ::= dotted(N) call(C).               { A = NAMED(TEST, N, NULL, C->arguments); }
test(A) ::= dotted(N) operand(O). [YIELDS]   { A = NAMED(TEST, N, NULL, O); }
operand(A) ::= NAME(N). [YIELDS]             { A = VARIABLE(N); }
operand(A) ::= NUMBER(T).                    { A = LEAF(CONSTANT, T); }
operand(A) ::= STRING(T).                    { A = LEAF(CONSTANT, T); }
operand(A) ::= literal(A).
operand(A) ::= operand(S) trailer(T).        { A = ct_node_attach(parser, S, T); }
operand(A) ::= operand(S) DOT NAME(N).       { A = NAMED(MEMBER, N, S, NULL); }
%type dotted {Token *}
dotted(A) ::= NAME(A).
dotted(A) ::= dotted(A) DOT NAME(N).         { A = ct_token_join(parser, A, LITERAL("."), N); }

signed(A) ::= MINUS(T) factor(E). { A = with_variant(NODE(SIGN, T, E), true); }
signed(A) ::= PLUS(T) factor(E).  { A = NODE(SIGN, T, E); }
factor(A) ::= postfix(A).
factor(A) ::= signed(A).

postfix(A) ::= NAME(N). [YIELDS]                 { A = VARIABLE(N); }
postfix(A) ::= NUMBER(T).                        { A = LEAF(CONSTANT, T); }
postfix(A) ::= STRING(T).                        { A = LEAF(CONSTANT, T); }
postfix(A) ::= literal(A).
postfix(A) ::= LEFT_PAREN values(V) RIGHT_PAREN. { A = parenthesized(V); }
postfix(A) ::= LEFT_PAREN(T) RIGHT_PAREN.        { A = NODE(TUPLE, T, NULL); }
postfix(A) ::= postfix(S) trailer(T).            { A = ct_node_attach(parser, S, T); }
postfix(A) ::= postfix(S) DOT NAME(N).           { A = NAMED(MEMBER, N, S, NULL); }

trailer(A) ::= call(A).
trailer(A) ::= DOT NUMBER(N). {
    if (is_type(N->value, CT_FLOAT))
        SYNTAX_ERROR(&parser->lexer, N->place, "expected a name or an index");
    A = NODE(ITEM, N, NULL, LEAF(CONSTANT, N));
}
trailer(A) ::= LEFT_BRACKET(T) RIGHT_BRACKET. { A = NODE(ITEM, T, NULL, NODE(TUPLE, T, NULL)); }
trailer(A) ::= LEFT_BRACKET(T) items(I) RIGHT_BRACKET. {
    A = NODE(ITEM, T, NULL, I.first == I.last ? I.first : NODE(TUPLE, T, I.first));
}
trailer(A) ::= LEFT_BRACKET(T) bound(F) COLON bound(U) step(S) RIGHT_BRACKET. {
    A = NODE(SLICE, T, NULL, appended(appended(only(F), U), S).first);
}
bound(A) ::= .              { A = NO_BOUND; }
bound(A) ::= expression(A).
step(A) ::= .               { A = NO_BOUND; }
step(A) ::= COLON bound(B). { A = B; }

call(A) ::= LEFT_PAREN(T) RIGHT_PAREN. { A = NODE(CALL, T, NULL); }
call(A) ::= LEFT_PAREN(T) arguments(L) RIGHT_PAREN.       { A = CALL(T, L); }
call(A) ::= LEFT_PAREN(T) arguments(L) COMMA RIGHT_PAREN. { A = CALL(T, L); }
%type arguments {Nodes}
arguments(A) ::= expression(E).                    { A = only(E); }
arguments(A) ::= argument(E).                      { A = only(E); }
arguments(A) ::= arguments(A) COMMA expression(E). { A = appended(A, E); }
arguments(A) ::= arguments(A) COMMA argument(E).   { A = appended(A, E); }
argument(A) ::= keyword(A).
argument(A) ::= STAR(T) expression(E).       { A = with_variant(NODE(SPREAD, T, E), 1); }
argument(A) ::= STAR_STAR(T) expression(E).  { A = with_variant(NODE(SPREAD, T, E), 2); }
keyword(A) ::= NAME(N) ASSIGN expression(E). { A = NAMED(KEYWORD, N, E, NULL); }
comma ::= .
comma ::= COMMA.

// A name, a number and a single string are operands in one step, and so are not among these.
literal(A) ::= strings(S). { A = LEAF(CONSTANT, S); }
literal(A) ::= LEFT_BRACKET(T) RIGHT_BRACKET.                { A = NODE(LIST, T, NULL); }
literal(A) ::= LEFT_BRACKET(T) items(I) comma RIGHT_BRACKET. { A = NODE(LIST, T, I.first); }
literal(A) ::= LEFT_BRACE(T) RIGHT_BRACE.                    { A = NODE(MAP, T, NULL); }
literal(A) ::= LEFT_BRACE(T) pairs(P) comma RIGHT_BRACE.     { A = NODE(MAP, T, P.first); }
%type strings {Token *}
strings(A) ::= STRING(F) STRING(S).  { A = ct_token_join(parser, F, LITERAL(""), S); }
strings(A) ::= strings(A) STRING(S). { A = ct_token_join(parser, A, LITERAL(""), S); }
%type pairs {Nodes}
pairs(A) ::= expression(K) COLON expression(V).                { A = appended(only(K), V); }
pairs(A) ::= pairs(A) COMMA expression(K) COLON expression(V). { A = appended(appended(A, K), V); }

%code {
_Static_assert(YYNTOKEN <= MOST_TOKENS, "MOST_TOKENS is too small");

/* The lexer may fail before it fills a token in, and recovery then reads where the token starts. */
static Token *new_token(ct_run *run) {
    Token *token = allocate(run, sizeof *token);
    if (token)
        token->start = 0;
    return token;
}

/* Gives some more depths of the stack a token each. */
NEVER_INLINE bool add_tokens(Parser *parser, size_t depth) {
    const size_t count = depth + 12, old_count = parser->stacked.count;
    Token **stacked = allocate_array(parser->run, count + old_count, sizeof(Token *));
    Token *tokens = allocate_array(parser->run, count, sizeof *tokens);
    if (!stacked || !tokens)
        return false;
    for (size_t i = 0; i < old_count; i++)
        stacked[i] = parser->stacked.items[i];
    for (size_t i = 0; i < count; i++) {
        tokens[i].start = 0;
        stacked[old_count + i] = &tokens[i];
    }
    parser->stacked.items = stacked;
    parser->stacked.count += count;
    return true;
}

/* Lemon's stack holds tokens by address, since copying one that was just written stalls. This notes
 * the token that is now on top, and gives the one whose place it took, to be used again. */
ALWAYS_INLINE Token *recycle(const yyParser *engine, Parser *parser, Token *shifted) {
    size_t depth = (size_t)(engine->yytos - engine->yystack);
    if (UNLIKELY(depth >= parser->stacked.count) && !add_tokens(parser, depth))
        return NULL;
    Token *spare = parser->stacked.items[depth];
    parser->stacked.items[depth] = shifted;
    return spare;
}

void ct_grammar_run(Parser *parser, void (*drive)(Parser *parser)) {
    yyParser engine;
    ct_lemon_Init(&engine, parser);
    parser->engine = &engine;
    parser->token = parser->token ? parser->token : new_token(parser->run);
    if (!parser->run->failed)
        drive(parser);
    parser->engine = NULL;
}

ALWAYS_INLINE void feed(Parser *parser, int type) {
    Token *token = parser->token;
    ct_lemon_(parser->engine, type, token);
    parser->taken_end = token->end;
    parser->token = recycle(parser->engine, parser, token);
}

void ct_grammar_feed(Parser *parser, int type) {
    feed(parser, type);
}

void ct_grammar_feed_all(Parser *parser) {
    for (int type; !parser->run->failed && (type = read_token(parser)) != TOKEN_ERROR;) {
        if (ct_affects_blocks[type] && !ct_track_blocks(parser, type, parser->token))
            return;
        feed(parser, type);
        if (parser->is_stuck || type == TOKEN_END)
            return;
    }
}

/* Plays the token against a copy of the states. Asking the top state is not enough, since it may
 * reduce by default before it looks at the token. */
bool ct_grammar_accepts(Parser *parser, int type) {
    const yyParser *engine = parser->engine;
    int top = (int)(engine->yytos - engine->yystack);
    Checkpoint checkpoint = checkpoint_open(parser->run);
    YYACTIONTYPE action = YY_ERROR_ACTION, *states = allocate_array(parser->run, (size_t)top + YYNRULE, sizeof *states);
    for (int i = 0; states && i <= top; i++)
        states[i] = engine->yystack[i].stateno;
    while (states && (action = yy_find_shift_action((YYCODETYPE)type, states[top])) >= YY_MIN_REDUCE) {
        int rule = action - YY_MIN_REDUCE;
        top += yyRuleInfoNRhs[rule] + 1;
        states[top] = yy_find_reduce_action(states[top - 1], yyRuleInfoLhs[rule]);
    }
    checkpoint_release(parser->run, checkpoint);
    return action <= YY_MAX_SHIFTREDUCE || action == YY_ACCEPT_ACTION;
}
}
