/* A compiled template: a section of bytecode, verified and linked. Nothing changes it afterwards,
 * so threads share it. docs/bundles.md describes the section's bytes. */
#ifndef CT_VM_PROGRAM_H
#define CT_VM_PROGRAM_H

#include "runtime/intrinsic.h"
#include "vm/opcodes.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "sections are read in place");

/* A section is this header and then its parts, in this order. */
typedef enum SectionPart {
    PART_CONSTANTS,
    PART_PLACES,
    PART_CODE,
    PART_FUNCTIONS,
    PART_LINKS,
    PART_OPERANDS,
    PART_TEXT,
    PART_COUNT,
} SectionPart;

enum {
    SECTION_STRICT = 1,
    SECTION_TRIM_BLOCKS = 2,
    SECTION_LSTRIP_BLOCKS = 4,
    SECTION_KEEP_TRAILING_NEWLINE = 8,
    SECTION_AUTOESCAPE = 16,
    SECTION_INHERITS = 32, /* it has blocks or extends, so its variables must be exported */
    SECTION_UNOPTIMIZED = 64,
    SECTION_GENERATED = 128,
    SECTION_FLAGS = 255,
};

typedef struct SectionHeader {
    uint8_t dialect, stage;
    uint16_t flags;
    uint32_t counts[PART_COUNT];
} SectionHeader;

/* An encrypted section has this much of the header, which is the options, and then the ciphertext.
 */
enum {
    ENCRYPTED_HEADER_SIZE = offsetof(SectionHeader, counts)
};

enum {
    CONSTANT_IS_VARIABLE = 1
}; /* the name of one, for "did you mean" */

/* Operand -1 is the first constant, which is always the empty string. */
typedef struct Constant {
    uint16_t type, flags;
    uint32_t size; /* the bytes of a string or a big integer; the items or entries of a container */
    union {
        uint64_t bits; /* of a number */
        struct {
            /* In the text. For a list or a mapping it is in the operands, which have its items, or
             * its keys and values in turn, each an earlier constant. */
            uint32_t offset;
            uint32_t line; /* where text between tags starts; 0 for a literal */
        };
    };
} Constant;

enum {
    EMPTY_TEXT = -1,
    EMPTY_LIST = 0
};

typedef enum FunctionKind {
    FUNCTION_TEMPLATE, /* the first function, and no other */
    FUNCTION_BLOCK,
    FUNCTION_MACRO,
    FUNCTION_LOOP,   /* a recursive loop: its registers start with the items and the depth */
    FUNCTION_FILTER, /* a loop's filter: its first register has the item */
    FUNCTION_KINDS,
} FunctionKind;

/* Special parameters of a macro. Those that it has follow the others, in this order. */
enum {
    TAKES_CALLER = 1,
    TAKES_KWARGS = 2,
    TAKES_VARARGS = 4,
    NAMES_CALLER = 8
};

typedef struct Function {
    uint16_t kind, flags;
    int32_t name;
    uint32_t parent;       /* whose registers OUTER reads; 0 for a template or a block */
    uint32_t start, count; /* its instructions, which follow those of the function before */
    uint32_t registers;
    uint32_t parameters; /* a list of their names */
    uint32_t required;   /* how many have no default */
} Function;

typedef enum LinkKind {
    LINK_FILTER,
    LINK_TEST,
    LINK_BUILTIN, /* a function that no variable can hide */
    LINK_NAME,    /* a variable; or else a global; or else a node */
    LINK_ROOT,    /* `role` and the like before a dot: a variable, or else a CT_FORM_ROOT row */
    LINK_DATA,    /* a variable, and nothing else */
    LINK_METHOD,
    LINK_SPELL, /* by its name as written; the flags are its signature */
    LINK_TEXT,  /* a tag that was left as text, and so must not be a spell */
    LINK_KINDS,
} LinkKind;

static inline bool is_tag_link(LinkKind kind) {
    return kind == LINK_SPELL || kind == LINK_TEXT;
}

/* What the compiler assumed of an intrinsic. Linking refuses a host that disagrees. */
enum {
    LINK_NEEDED = 1,  /* it exists */
    LINK_INLINED = 2, /* it is the standard one, whose work instructions do */
};

typedef struct LinkRecord {
    uint16_t kind, flags;
    int32_t name;
} LinkRecord;

enum {
    METHOD_KINDS = CT_MAP_METHOD - CT_STRING_METHOD + 1
};

typedef struct Link {
    ct_value name;
    /* One row, or NULL. For a method: those of strings, lists and mappings. For a name, the second
     * is the row that finds a node. */
    const Binding *rows[METHOD_KINDS];
} Link;

/* The row that shows that the host has what a link names; NULL if it has not. */
static inline const Binding *linked_row(const Link *link, LinkKind kind) {
    for (int i = 0; kind == LINK_METHOD && i < METHOD_KINDS; i++)
        if (link->rows[i])
            return link->rows[i];
    return link->rows[0];
}

/* Zeros after the text, so that a short string can be copied as a whole block. */
enum {
    TEXT_PADDING = 32
};

typedef struct ct_template {
    const Instruction *code;
    const ct_value *constants; /* indexed by operand, so below this address */
    const int32_t *operands;
    const Link *links;
    const Function *functions;
    const Place *places; /* one for each instruction */
    const Constant *constant_records;
    const LinkRecord *link_records;
    const char *text;
    SectionHeader header;
    ct_options options;
    ct_text section;
    ct_text source; /* for errors; empty if it came from a bundle */
    /* Empty unless it is encrypted: then its section in a bundle. Its constants must not be shown.
     */
    ct_text ciphertext_section;
    const char *name;
    bool is_bundled;
    char *label;         /* of its bundle, on the heap; NULL if there is none */
    uint32_t delimiters; /* a hash of the ct_syntax that it was read with */
    ct_allocator allocator;
    atomic_size_t references;
} Program;

/* Bundles before format 3 do not say which delimiters were used. */
#define USUAL_DELIMITERS 0
#define UNKNOWN_DELIMITERS UINT32_MAX

extern const uint8_t ct_part_sizes[PART_COUNT];
/* The kind of row that each kind of link names. A method's is only the first of three. */
extern const uint8_t ct_row_kind_of[LINK_KINDS];

static inline const OperandList *operand_list(const Program *program, int64_t offset) {
    return (const OperandList *)(program->operands + offset);
}

static inline const Place *place_of(const Program *program, const Instruction *instruction) {
    return &program->places[instruction - program->code];
}

/* Copies, verifies and links a section; NULL on failure. `ct_program_release` frees it. */
Program *ct_program_load(ct_run *run, const char *name, ct_text section, ct_text source);
/* The same, but only to be looked at: it is not checked against this host, and must not be run. */
Program *ct_program_inspect(ct_run *run, const char *name, ct_text section, ct_text source);
/* As `ct_program_load`, for an encrypted section, which is decrypted and compiled. */
Program *ct_program_decrypt(ct_run *run, const char *name, ct_text section);
Program *ct_program_retain(Program *program);
void ct_program_release(Program *program);
/* Finds the rows for a link. */
Link ct_resolve_link(const Registry *registry, LinkKind kind, ct_value name, ct_dialect dialect);

/* Fails the run if the program's source would have meant something else on this host. */
bool ct_check_assumptions(ct_run *run, const Program *program);
/* Proves that running the program touches no memory but its own, or fails the run. */
bool ct_verify(ct_run *run, const Program *program);
bool ct_fail_damaged(ct_run *run, const char *what);

#endif
