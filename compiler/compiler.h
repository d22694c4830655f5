/* The compiler: from a syntax tree to a section of bytecode.
 *
 * Little here checks for failure as it goes. Once the run has failed, lookups give a harmless
 * stand-in, and the result is thrown away at the end. */
#ifndef CT_COMPILER_COMPILER_H
#define CT_COMPILER_COMPILER_H

#include "grammar/spell/spell.h"
#include "runtime/language.h"
#include "vm/program.h"

/* A string that the template uses as a name or a literal. There is one for each spelling. */
typedef struct Atom {
    ct_value text;
    struct Symbol *symbol;     /* the innermost variable of this name */
    int32_t constant;          /* its operand; 0 until it needs one */
    int32_t links[LINK_KINDS]; /* each plus one; 0 until it needs one */
    uint32_t seen;             /* the last list of names that it was in */
    bool is_block;             /* the template defines one of this name */
} Atom;

/* What a variable holds before it is first set, in each entry of its scope. */
typedef enum Origin {
    FROM_NOWHERE,
    FROM_CONTEXT,
    FROM_OUTER,
    FROM_ARGUMENT
} Origin;

typedef struct Symbol {
    Atom *atom;
    struct Symbol *hidden; /* of the same name, in a scope further out */
    struct Symbol *next;   /* in its scope */
    struct Scope *scope;
    Origin origin;
    int32_t slot;        /* its register; -1 if it is only ever read from the context */
    int32_t initializer; /* the instruction that gives it its origin; -1 if there is none */
    bool is_set;         /* on every path to the code being compiled */
    bool is_read_unset;  /* so the initializer must stay */
} Symbol;

typedef enum Escaping {
    ESCAPING_OFF,
    ESCAPING_ON,
    ESCAPING_UNKNOWN
} Escaping;
/* Whether an `extends` has run, which silences the rest of the template. */
typedef enum Extended {
    EXTENDED_NO,
    EXTENDED_PERHAPS,
    EXTENDED_YES
} Extended;

/* What depends on the statements around the one being compiled. */
typedef struct Setting {
    Escaping escaping;
    bool is_conditional; /* an unknown filter is an error only when reached */
    bool is_top_level;   /* outside all but `if` */
    bool is_captured;    /* its output is wanted even after an `extends` */
    bool is_in_loop;
    int32_t block; /* the name of the block around it, or 0 */
} Setting;

typedef struct Scope {
    struct Scope *outer;
    struct Unit *unit;
    Symbol *first, *last;
    int32_t first_register;
    size_t first_set;     /* its start in the compiler's `set` */
    Setting setting;      /* of the scope around it */
    bool keeps_registers; /* a closure may read them after it ends */
} Scope;

typedef struct Literal {
    ct_value value;
    uint32_t members; /* of a list or a mapping: where they start among the operands */
    uint32_t line;    /* where text between tags starts; 0 for anything else */
    bool is_variable; /* the template has one of this name */
} Literal;

static inline bool has_text(ct_value constant) {
    return is_string(constant) || is_type(constant, CT_BIG_INTEGER);
}

typedef struct Emitted {
    Instruction instruction; /* a jump's `d` is still a label */
    Place place;
} Emitted;

/* An instruction that turned out not to be needed. */
enum {
    OP_DROPPED = OPCODE_COUNT
};

typedef struct LoopSite {
    struct LoopSite *outer;
    const Symbol *symbol; /* of `loop`; NULL if the body never names it */
    int32_t next, end;    /* labels */
    int32_t capture;      /* the position register of the outermost open capture, or -1 */
    bool forbids_break;   /* by a block that `break` cannot leave */
} LoopSite;

/* A function that is being compiled. */
typedef struct Unit {
    struct Unit *parent; /* whose variables it sees */
    Function function;
    int32_t index;
    VECTOR(Emitted) code;
    int32_t free_register;
    int32_t pinned; /* registers below this are never reused */
    LoopSite *loop;
    ct_value text; /* to be printed before whatever is emitted next */
    Place text_place;
    bool text_is_literal; /* its newlines may be escapes, and so say nothing of lines */
} Unit;

typedef struct Compiler {
    ct_run *run;
    const char *name;
    ct_text source;
    const ct_options *options;
    bool optimizes;
    bool is_reply;        /* the nodes are a reply's, so each spell and command fails by itself */
    ct_value diagnostics; /* a list that takes the errors; undefined to stop at the first */

    Unit *unit;
    Scope *scope;
    Setting setting;
    Extended extended;
    int32_t collection; /* the register of the list that NODE_APPEND adds to */
    Place place;        /* given to the instructions that are emitted */

    Atom **atoms; /* a hash table */
    size_t atom_count, atom_capacity;
    Atom spare_atom;
    Atom *last_atom; /* the one that was last asked for, by a text at `last_spelling` */
    ct_value last_spelling;
    uint32_t lists_seen;
    VECTOR(Symbol *) set; /* those whose `is_set` is true, in order */
    VECTOR(Unit *) units;
    VECTOR(int32_t) labels;
    VECTOR(Literal) constants;
    uint32_t text_size; /* of the constants that have text */
    VECTOR(LinkRecord) links;
    VECTOR(int32_t) operands;
    VECTOR(int32_t) pending; /* operands of the lists that are being gathered */
} Compiler;

/* The options, with those that the dialect implies. */
ct_options ct_effective_options(const ct_options *options);
/* Compiles a template; NULL on failure. It leaves the arena as it was. */
Program *ct_compile_template(ct_run *run, const char *name, ct_text source,
                             const ct_options *options);

/* Compiles a spell, a command, an error or a notice of a reply; NULL on failure. */
Program *ct_compile_construct(ct_run *run, const Node *node);
/* Adds a tree's errors to a list. It gives the program if there are none, or else NULL. */
Program *ct_check_tree(ct_run *run, const char *name, ct_text source, Node *tree,
                       const ct_options *options, ct_value diagnostics);

/* Reports an error at a node. */
#define COMPILE_ERROR(compiler, node, ...)                                                 \
    (ct_fail_as((compiler)->run, CT_ERROR_SYNTAX, __VA_ARGS__),                            \
     ct_error_place((compiler)->run, (compiler)->name, (compiler)->source, (node)->place), \
     ct_diagnose((compiler)->run, (compiler)->diagnostics, "syntax"))

/* ---- emit.c: instructions, registers, constants and links ---- */

void ct_emit(Compiler *compiler, Opcode opcode, int mode, int32_t a, int32_t b, int32_t c,
             int32_t label);
#define EMIT(opcode, mode, ...) EMIT_(OP_##opcode, mode, __VA_ARGS__, 0, 0, 0, 0)
#define EMIT_(opcode, mode, a, b, c, d, ...) ct_emit(compiler, opcode, mode, a, b, c, d)

/* Labels count from 1, so only a jump has a `d`. */
static inline int32_t ct_new_label(Compiler *compiler) {
    return PUSH(compiler->run, compiler->labels, 0) ? (int32_t)compiler->labels.count : 0;
}
void ct_place_label(Compiler *compiler, int32_t label);
/* Queues text, to be merged with its neighbours or carried by the next print. */
void ct_emit_text(Compiler *compiler, ct_value text, bool is_literal);
/* The queued text as an operand; it is the caller's to print. */
int32_t ct_take_text(Compiler *compiler);
void ct_emit_queued_text(Compiler *compiler);
static inline void ct_flush_text(Compiler *compiler) {
    if (is_string(compiler->unit->text))
        ct_emit_queued_text(compiler);
}

static inline int32_t ct_new_registers(Compiler *compiler, int32_t count) {
    Unit *unit = compiler->unit;
    unit->free_register += count;
    if ((uint32_t)unit->free_register > unit->function.registers)
        unit->function.registers = (uint32_t)unit->free_register;
    return unit->free_register - count;
}
/* Frees the registers from `first` on. */
static inline void ct_free_registers(Compiler *compiler, int32_t first) {
    Unit *unit = compiler->unit;
    unit->free_register = first > unit->pinned ? first : unit->pinned;
}

Atom *ct_find_atom(Compiler *compiler, ct_value text);
/* A node's name is often needed several times in a row: as a variable, a constant and a link. */
static inline Atom *ct_atom(Compiler *compiler, ct_value text) {
    bool is_last = text.as.bytes == compiler->last_spelling.as.bytes &&
                   text.head == compiler->last_spelling.head;
    return is_last ? compiler->last_atom : ct_find_atom(compiler, text);
}
int32_t ct_constant(Compiler *compiler, ct_value value);
/* `flags` are what the code will assume of it. */
int32_t ct_link(Compiler *compiler, LinkKind kind, ct_value name, unsigned flags);
/* Whether instructions may do the work of this intrinsic. If so, that is recorded. */
bool ct_may_inline(Compiler *compiler, ct_intrinsic_kind kind, ct_value name);

/* Lists nest, so their operands are gathered on a stack: note `pending.count`, push, and finish. */
static inline void ct_push_operand(Compiler *compiler, int32_t operand) {
    (void)PUSH(compiler->run, compiler->pending, operand);
}
int32_t ct_finish_list(Compiler *compiler, size_t start, size_t named);

/* Starts a function; false on failure. A closure sees the variables of the one before it. */
bool ct_begin_unit(Compiler *compiler, FunctionKind kind, int32_t name);
/* Ends it, goes back to `outer`, and gives its index. */
int32_t ct_end_unit(Compiler *compiler, Unit *outer, int32_t result);

/* ---- section.c ---- */

/* The finished section, in the arena. */
ct_text ct_assemble(Compiler *compiler, bool inherits);

/* ---- scope.c: Jinja's rules for variables ---- */

/* A scope is opened, told of its parameters and its code, and entered; at the end it is closed. */
void ct_scope_open(Compiler *compiler, Scope *scope, const Node *owner);
const Symbol *ct_scope_parameter(Compiler *compiler, ct_value name);
void ct_scope_target(Compiler *compiler, const Node *target);
void ct_scope_scan(Compiler *compiler, const Node *nodes);
void ct_scope_enter(Compiler *compiler);
void ct_scope_close(Compiler *compiler);
/* Compiles statements in a scope of their own. */
void ct_compile_scoped(Compiler *compiler, const Node *owner, const Node *body);

/* The variable of this name that has a register, or NULL. It is noted as read. */
Symbol *ct_find_variable(Compiler *compiler, ct_value name);
/* An operand for its value. `target` is used if it has to be fetched; -1 for a new register. */
int32_t ct_read_variable(Compiler *compiler, const Symbol *symbol, int32_t target);
/* Notes that code has just set a variable of the current scope. */
void ct_note_set(Compiler *compiler, ct_value name, bool is_import);
int32_t ct_slot_of(Compiler *compiler, ct_value name);
/* After a branch: forgets which variables were set since `set.count` was `count`. */
void ct_forget_set(Compiler *compiler, size_t count);
/* A list of all variables in scope, by name. */
int32_t ct_list_variables(Compiler *compiler);

/* ---- fold.c ---- */

/* Turns what has a constant value into a NODE_CONSTANT, throughout the tree. */
void ct_fold(Compiler *compiler, Node *nodes);

/* ---- expression.c, arguments.c, condition.c and output.c ---- */

/* Evaluates a node to an operand: a constant, a variable's register or a new register. */
int32_t ct_compile_value(Compiler *compiler, const Node *node);
/* The same into `target`, which is written last. */
void ct_compile_into(Compiler *compiler, const Node *node, int32_t target);
int32_t ct_compile_list(Compiler *compiler, const Node *nodes);

/* What a call takes from the statement around it. Operands are 0-based, so NO_OPERAND is none. */
enum {
    NO_OPERAND = INT32_MAX
};
typedef struct CallSite {
    int32_t target;  /* NO_OPERAND to print the result */
    int32_t subject; /* of the first filter of a block */
    int32_t caller;
} CallSite;

/* A call, a filter or a test. */
void ct_compile_call(Compiler *compiler, const Node *node, CallSite site);
/* Whether a node reads a constant name, that no mapping has as a method; and if so, that name. */
bool ct_is_plain_member(Compiler *compiler, const Node *node, ct_value *name);
bool ct_is_context_name(Compiler *compiler, const Node *node);
bool ct_is_string_sum(const Node *node);

/* Jumps to `label` if the node's truth is `wanted`. */
void ct_compile_jump(Compiler *compiler, const Node *node, bool wanted, int32_t label);
void ct_compile_print(Compiler *compiler, const Node *node);
/* Prints a text and a value, which is escaped if autoescape is on. */
void ct_emit_print(Compiler *compiler, int32_t text, int32_t value);

/* ---- statement.c, loop.c, macro.c and inheritance.c ---- */

void ct_compile_statements(Compiler *compiler, const Node *nodes);
/* The same in a scope of their own, which `break` cannot leave. */
void ct_compile_unbreakable(Compiler *compiler, const Node *owner, const Node *body);
/* What is printed between these goes to the register instead. Pass the first's result on. */
bool ct_begin_capture(Compiler *compiler, int32_t target);
void ct_end_capture(Compiler *compiler, int32_t target, bool is_outermost);
void ct_compile_assignment(Compiler *compiler, const Node *target, int32_t value);
void ct_compile_for(Compiler *compiler, const Node *node);
void ct_compile_loop_exit(Compiler *compiler, const Node *node);
void ct_compile_macro(Compiler *compiler, const Node *node);
void ct_compile_call_block(Compiler *compiler, const Node *node);
void ct_compile_block(Compiler *compiler, const Node *node);
void ct_compile_extends(Compiler *compiler, const Node *node);
void ct_compile_include(Compiler *compiler, const Node *node);
void ct_compile_import(Compiler *compiler, const Node *node);

/* ---- agent.c ---- */

/* An operand for the text that some statements print. They have no scope of their own. */
int32_t ct_compile_text(Compiler *compiler, const Node *nodes);
void ct_compile_collection(Compiler *compiler, const Node *node, int32_t target);
/* A spell or a command; or in a reply also an error or a notice. */
void ct_compile_agent_statement(Compiler *compiler, const Node *node);
void ct_compile_message(Compiler *compiler, const Node *node);
/* The first of `a|b|c`, if the others are bare names that no filter has; or else NULL. */
const Node *ct_first_node_name(const ct_run *run, const Node *node);
/* Prints `{{a|b}}` as a reference to nodes; false if it cannot be one. */
bool ct_compile_node_list(Compiler *compiler, const Node *node);
/* The CT_FORM_ROOT row that a node names, such as that of `role`; NULL for any other node. */
const Binding *ct_root_named(const ct_run *run, ct_dialect dialect, const Node *node);
/* What comes before a dot or a bracket, where such a row is built in. */
int32_t ct_compile_owner(Compiler *compiler, const Node *node);
/* `role.X.output.NAME`, which is a variable of the node X. */
bool ct_is_node_variable(const Compiler *compiler, const Node *node);
void ct_compile_node_variable(Compiler *compiler, const Node *node, int32_t target);

/* The names that a tree's code would look up in the data. */
ct_value ct_variables_of(ct_run *run, const char *name, ct_text source, Node *tree,
                         const ct_options *options);

/* ---- hook_constants.c ---- */

/* Whether Jinja2 might work the expression out while it compiles. */
bool ct_may_be_constant(const Node *node);

/* ---- hooks.c ---- */

/* Whether any of these ct_hook bits is set. */
static inline bool has_hook(const Compiler *compiler, unsigned hooks) {
    return is_built_with_languages && compiler->options->hooks & hooks;
}

void ct_apply_hooks(ct_run *run, const char *name, Node *tree, const ct_options *options);

#endif
