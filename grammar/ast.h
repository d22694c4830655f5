/* The syntax tree. It lives in the run's arena until the compiler is done. */
#ifndef CT_GRAMMAR_AST_H
#define CT_GRAMMAR_AST_H

#include "runtime/run.h"

/* Beside each kind are the fields of Node that it uses. A field marked * is a list, linked by
 * `next`, and one marked ? may be NULL. */
typedef enum NodeKind {
    /* Expressions */
    NODE_CONSTANT, /* value */
    NODE_NAME,     /* value */
    NODE_LIST,     /* items* */
    NODE_TUPLE,    /* items* */
    NODE_MAP,      /* items*: keys and values in turn; variant: a hook's, and not the template's */
    NODE_MEMBER,   /* subject, value: the name */
    NODE_ITEM,     /* subject, key */
    NODE_SLICE,    /* subject, bounds*: always three */
    NODE_CALL,     /* callee, arguments* */
    NODE_FILTER,   /* value: the name, subject? (NULL for a block's body), arguments* */
    NODE_TEST,     /* value: the name, subject, arguments* */
    NODE_BUILTIN,  /* value: the name of an internal row, arguments* */
    NODE_KEYWORD,  /* value: a name, operand?. An argument, a parameter or a name to import. */
    NODE_SPREAD,   /* operand, variant: the number of stars */
    NODE_SIGN,     /* operand, variant: true for minus */
    NODE_OPERATOR, /* left, right, variant: the Operator */
    NODE_SUM,      /* items*: the operands of + */
    NODE_CONCATENATE, /* items*: the operands of ~ */
    NODE_AND,         /* items* */
    NODE_OR,          /* items* */
    NODE_NOT,         /* operand */
    NODE_COMPARE,     /* left, relations* */
    NODE_RELATION,    /* operand, variant: the Comparison */
    NODE_CHOICE,      /* condition, if_true, otherwise? */
    NODE_CAPTURE,     /* body*. Its value is the text that they print. */
    NODE_COLLECT,     /* body*. Its value is the list of what their NODE_APPENDs give. */
    NODE_ATTRIBUTE,   /* value: the name, body*. An attribute of a spell. */

    /* Statements */
    NODE_TEXT,         /* value */
    NODE_PRINT,        /* items* */
    NODE_IF,           /* branches*, variant: true if it stands for `{% optional %}` */
    NODE_BRANCH,       /* condition?, body* */
    NODE_FOR,          /* clause, body*, otherwise*, variant: true if recursive */
    NODE_CLAUSE,       /* target, iterable, filter?, variant: as the loop's */
    NODE_SET,          /* target, assigned */
    NODE_SET_BLOCK,    /* target, body*, filter? */
    NODE_WITH,         /* bindings*: each a NODE_SET, body* */
    NODE_MACRO,        /* value: the name, parameters*, body* */
    NODE_CALL_BLOCK,   /* parameters*, body*, call */
    NODE_FILTER_BLOCK, /* body*, filter */
    NODE_AUTOESCAPE,   /* setting, body* */
    NODE_GENERATION,   /* body* */
    NODE_BLOCK,        /* value: the name, body* */
    NODE_EXTENDS,      /* template */
    NODE_INCLUDE,      /* template */
    NODE_IMPORT,       /* value: the name, template */
    NODE_FROM,         /* template, names*: each a NODE_KEYWORD, whose operand is its new name */
    NODE_DO,           /* operand */
    NODE_BREAK,
    NODE_CONTINUE,
    NODE_MESSAGE,  /* role, body* */
    NODE_MESSAGES, /* operand: the call that adds them */
    NODE_TAG,      /* tag, attributes*. Pairing turns it into a spell, an error or text. */
    NODE_SPELL,    /* tag, attributes*, body*, rest*, variant: true if the body is exact */
    NODE_COMMAND,  /* value: the name, body*: the statement that runs it */
    NODE_APPEND,   /* operand: a key, a value or an item between a command's brackets */
    NODE_NOTICE,   /* value: the message. Only in a reply. */
    NODE_ERROR,    /* value: the message, body*. It stands for source that could not be parsed. */
    NODE_TEMPLATE, /* body*, unknown_tags*: the names of the tags that are no spells */
} NodeKind;

/* The `variant` of a block, an include or an import. */
enum {
    BLOCK_SCOPED = 1,
    BLOCK_REQUIRED = 2
};
enum {
    WITH_CONTEXT = 1,
    IGNORE_MISSING = 2,
    NOTICE_MISSING = 4
};

/* What occurs anywhere below a node, so that later passes need not search for it. */
enum {
    HOLDS_LOOP = 1,        /* the name `loop`, or a scoped block, which can see it */
    HOLDS_MACRO_NAME = 2,  /* `caller`, `varargs` or `kwargs` */
    HOLDS_CLOSURE = 4,     /* code that may run after the scope around it has ended */
    HOLDS_INHERITANCE = 8, /* `block` or `extends` */
    HOLDS_CALL = 16,
    HOLDS_WAIT = 32,     /* a spell whose outcome is not known until the reply ends */
    HOLDS_OPERATOR = 64, /* an operator that might be folded */
    HOLDS_TAG = 128,     /* a spell's tag */
};

enum {
    MOST_CHILDREN = 3
};

typedef struct Node Node;
struct Node {
    uint8_t kind;
    uint8_t variant;
    uint8_t holds;
    uint32_t height;     /* the levels below it, for the limit on nesting */
    Place place;         /* where its errors point, such as at an operator */
    uint32_t start, end; /* all of its bytes in the source */
    ct_value value;
    union {
        struct Tag *tag;
        Node *last_item; /* while a chain such as `a + b + c` is being parsed */
    };
    /* A node has up to three children. A pass that treats all alike reads `children`, and any other
     * code uses the name that the node's kind has for each. */
    union {
        Node *children[MOST_CHILDREN];
        struct {
            union {
                Node *items, *subject, *callee, *operand, *left, *condition, *branches, *clause,
                    *target, *bindings, *parameters, *setting, *template, *role, *attributes;
            };
            union {
                Node *body, *key, *bounds, *arguments, *right, *relations, *if_true, *iterable,
                    *assigned, *names;
            };
            union {
                Node *otherwise, *filter, *call, *rest, *unknown_tags;
            };
        };
    };
    Node *next;
};

/* An expression in parentheses. A `~` after them starts a chain of its own, since Jinja2 has other
 * rules for a chain that is all constants. */
static inline Node *parenthesized(Node *expression) {
    if (expression->kind == NODE_CONCATENATE)
        expression->last_item = NULL;
    return expression;
}

static inline bool are_literals(const Node *nodes) {
    while (nodes && nodes->kind == NODE_CONSTANT)
        nodes = nodes->next;
    return !nodes;
}

/* NodeKind lists all the expressions before the statements. */
static inline bool is_statement(const Node *node) {
    return node->kind >= NODE_TEXT;
}

/* Whether a node has a `template` that it loads. */
static inline bool loads_template(const Node *node) {
    return node->kind == NODE_EXTENDS || node->kind == NODE_INCLUDE || node->kind == NODE_IMPORT ||
           node->kind == NODE_FROM;
}

/* Whether a node's first child is what it assigns to, or its parameters. */
static inline bool binds_first_child(const Node *node) {
    return node->kind == NODE_SET || node->kind == NODE_SET_BLOCK || node->kind == NODE_CLAUSE ||
           node->kind == NODE_MACRO || node->kind == NODE_CALL_BLOCK;
}

/* The internal rows that the parser and the compiler turn the agent language into. */
#define ROW_REFERENCE "{{reference}}"
#define ROW_COMMAND "{{command}}"
#define ROW_ARGUMENT "{{argument}}"
#define ROW_ARGUMENT_LIST "{{argument list}}"
#define ROW_ARGUMENT_MAP "{{argument map}}"
#define ROW_MESSAGES "{{messages}}"
#define ROW_OPTIONAL "{{optional}}"
#define ROW_END_OPTIONAL "{{end of optional}}"
#define ROW_ATTEMPT "{{attempt}}"
#define ROW_REFUSE "{{refuse}}"
#define ROW_NOTICE "{{notice}}"

/* Parses a template; NULL on failure. `source` becomes the text that the nodes refer to: a copy
 * without a byte-order mark, and with plain newlines.
 *
 * If `diagnostics` is a list, each syntax error is added to it and parsing goes on after the tag
 * that has the error. If it is undefined, the first error fails the run. */
Node *ct_parse(ct_run *run, const char *name, ct_text *source, const ct_options *options,
               ct_value diagnostics);

#endif
