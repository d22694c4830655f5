/* The syntax tree. It lives in the run's arena until the compiler is done. */
#ifndef CT_GRAMMAR_AST_H
#define CT_GRAMMAR_AST_H

#include "runtime/run.h"

/* Beside each kind: its `value`, and then its children. A child marked * is a list, and one
 * marked ? may be NULL. */
typedef enum NodeKind {
    NODE_CONSTANT,    /* the constant */
    NODE_NAME,        /* name */
    NODE_LIST,        /* ; items* */
    NODE_TUPLE,       /* ; items* */
    NODE_MAP,         /* ; keys and values in turn* */
    NODE_MEMBER,      /* name; subject */
    NODE_ITEM,        /* ; subject, key */
    NODE_SLICE,       /* ; subject, the three bounds* */
    NODE_CALL,        /* ; callee, arguments* */
    NODE_FILTER,      /* name; subject (NULL for the body of a block), arguments* */
    NODE_TEST,        /* name; subject, arguments* */
    NODE_BUILTIN,     /* the name of a function that no variable can hide; NULL, arguments* */
    NODE_KEYWORD,     /* name; value? (an argument, a parameter, or a name to import) */
    NODE_SPREAD,      /* ; value. `variant` is the number of stars */
    NODE_SIGN,        /* ; operand. `variant` is true for minus */
    NODE_OPERATOR,    /* ; left, right. `variant` is the Operator */
    NODE_SUM,         /* ; operands* of + */
    NODE_CONCATENATE, /* ; operands* of ~ */
    NODE_AND,         /* ; operands* */
    NODE_OR,          /* ; operands* */
    NODE_NOT,         /* ; operand */
    NODE_COMPARE,     /* ; first operand, NODE_RELATION* */
    NODE_RELATION,    /* ; operand. `variant` is the Comparison */
    NODE_CHOICE,      /* ; condition, if true, if false? */

    NODE_TEXT,       /* text. `variant` is true if it is exact, so that no command is looked for */
    NODE_PRINT,      /* ; values* */
    NODE_COMMAND,    /* name; the statements that build and run it* */
    NODE_IF,         /* ; NODE_BRANCH* */
    NODE_BRANCH,     /* ; condition?, body* */
    NODE_FOR,        /* ; NODE_CLAUSE, body*, else*. `variant` is true if recursive */
    NODE_CLAUSE,     /* ; target, iterable, filter?. `variant` is as the loop's */
    NODE_SET,        /* ; target, value */
    NODE_SET_BLOCK,  /* ; target, filter?, body* */
    NODE_WITH,       /* ; NODE_SET*, body* */
    NODE_MACRO,      /* name; parameters*, body* */
    NODE_CALL_BLOCK, /* ; parameters*, body*, call */
    NODE_FILTER_BLOCK, /* ; filter, body* */
    NODE_AUTOESCAPE,   /* ; switch, body* */
    NODE_GENERATION,   /* ; body* */
    NODE_BLOCK,        /* name; body* */
    NODE_EXTENDS,      /* ; template */
    NODE_INCLUDE,      /* ; template */
    NODE_IMPORT,       /* name; template */
    NODE_FROM,         /* ; template, NODE_KEYWORD* each with the name that it gets */
    NODE_DO,           /* ; value */
    NODE_BREAK,
    NODE_CONTINUE,
    NODE_MESSAGE, /* ; role, body* */
    NODE_TAG,   /* `tag`; NODE_KEYWORD* each with a body*. Pairing turns it into text, or one of the
                   next two */
    NODE_SPELL, /* `tag`; attributes*, body*, rest*. `variant` is true if the body is exact */
    NODE_FAULT, /* `tag`, which has the problem */
    NODE_REQUEST,  /* `request`: a command in a reply */
    NODE_NOTICE,   /* the message, in a reply */
    NODE_TEMPLATE, /* ; body*, a constant for each tag that is text for lack of a spell* */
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

/* What occurs anywhere below a node, so that the compiler need not search for it. */
enum {
    HOLDS_LOOP = 1,        /* the name `loop`, or a scoped block, which can see it */
    HOLDS_MACRO_NAME = 2,  /* `caller`, `varargs` or `kwargs` */
    HOLDS_CLOSURE = 4,     /* code that may run after the scope around it has ended */
    HOLDS_INHERITANCE = 8, /* `block` or `extends` */
    HOLDS_CALL = 16,
    HOLDS_WAIT = 32,     /* a spell whose outcome is not known until the reply ends */
    HOLDS_OPERATOR = 64, /* one that might be folded */
};

enum {
    MOST_CHILDREN = 3
};

typedef struct Node {
    uint8_t kind;
    uint8_t variant;
    uint8_t holds;
    uint32_t height; /* of an expression */
    Place place;
    union {
        ct_value value;
        struct Tag *tag;
        struct Request *request;
        struct Node *last; /* of the operands, where there may be any number */
    };
    struct Node *child[MOST_CHILDREN];
    struct Node *next;
} Node;

/* Parses a template; NULL on failure. `source` becomes the text that places refer to: a copy
 * without a byte-order mark, and with plain newlines. */
Node *ct_parse(ct_run *run, const char *name, ct_text *source, const ct_options *options);

#endif
