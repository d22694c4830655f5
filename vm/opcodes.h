/* The instruction set. This one table yields the enum, the dispatch table, the verifier's checks
 * and the disassembler. Bundles store an opcode's position in it, so new ones go at the end. */
#ifndef CT_VM_OPCODES_H
#define CT_VM_OPCODES_H

#include "runtime/arithmetic.h"

typedef enum OperandKind {
    OPERAND_NONE,
    OPERAND_NUMBER,
    OPERAND_TARGET, /* a register that is written */
    OPERAND_VALUE,  /* a register; or, if negative, a constant */
    OPERAND_TEXT,   /* a string constant */
    OPERAND_LIST,   /* the offset of an OperandList */
    OPERAND_FILTER, /* a link to a filter, a test or a built-in function */
    OPERAND_SPELL,  /* a link to a spell */
    OPERAND_METHOD, /* a link to the methods of one name */
    OPERAND_NAME,   /* a link to a variable of the context, and the global that it hides */
    OPERAND_CODE,   /* a function */
    OPERAND_JUMP,   /* a distance from this instruction */
} OperandKind;

/* X(name, a, b, c, d, how many modes it has). Jumps with two modes are taken if their test gives
 * what the mode is. */
// clang-format off
#define OPCODES(X) \
    X(RETURN,       VALUE,  NONE,   NONE,  NONE, 1) /* with a, if it is a loop's filter */ \
    X(MOVE,         TARGET, VALUE,  NONE,  NONE, 1) \
    X(UNSET,        TARGET, TEXT,   NONE,  NONE, 1) /* a = the variable b, not yet set */ \
    X(NAME,         TARGET, NAME,   NONE,  NONE, 2) /* mode 1: if missing, it is not yet set */ \
    X(OUTER,        TARGET, NUMBER, NUMBER, NONE, 1) /* register c of the function b levels out */ \
    X(MEMBER,       TARGET, VALUE,  TEXT,  NONE, 2) /* b.c, or b[c]; c is no method of mappings */ \
    X(ATTRIBUTE,    TARGET, VALUE,  TEXT,  NONE, 1) /* b.c for any c */ \
    X(ITEM,         TARGET, VALUE,  VALUE, NONE, 1) \
    X(SLICE,        TARGET, VALUE,  LIST,  NONE, 1) \
    X(STORE,        VALUE,  TEXT,   VALUE, NONE, 1) /* a.b = c, in a namespace */ \
    X(LIST,         TARGET, LIST,   NONE,  NONE, 2) /* mode 1: a tuple */ \
    X(MAP,          TARGET, LIST,   NONE,  NONE, 1) \
    X(UNPACK,       TARGET, VALUE,  NUMBER, NONE, 1) /* into c registers from a */ \
    X(OPERATE,      TARGET, VALUE,  VALUE, NONE, OPERATOR_COUNT) \
    X(SUM,          TARGET, LIST,   NONE,  NONE, 1) \
    X(CONCATENATE,  TARGET, LIST,   NONE,  NONE, 2) /* mode 1: under autoescape */ \
    X(SIGN,         TARGET, VALUE,  NONE,  NONE, 2) \
    X(NOT,          TARGET, VALUE,  NONE,  NONE, 1) \
    X(COMPARE,      TARGET, VALUE,  VALUE, NONE, COMPARISON_COUNT) \
    X(FILTER,       TARGET, FILTER, LIST,  NONE, CALL_MODES) \
    X(METHOD,       TARGET, METHOD, LIST,  NONE, CALL_MODES) /* the receiver is first in c */ \
    X(CALL,         TARGET, VALUE,  LIST,  NONE, CALL_MODES) \
    X(CLOSURE,      TARGET, CODE,   NONE,  NONE, 1) \
    X(JUMP,         NONE,   NONE,   NONE,  JUMP, 1) \
    X(IF,           VALUE,  NONE,   NONE,  JUMP, 2) \
    X(IF_TYPE,      VALUE,  NUMBER, NONE,  JUMP, 2) /* b has a bit for each type */ \
    X(IF_EQUAL,     VALUE,  VALUE,  NONE,  JUMP, 8) \
    X(IF_COMPARE,   VALUE,  VALUE,  NUMBER, JUMP, 2) /* c is the Comparison */ \
    X(IF_AMONG,     VALUE,  LIST,   NONE,  JUMP, 2) \
    X(IF_MEMBER_IS, VALUE,  TEXT,   TEXT,  JUMP, 8) /* a.b == c; with mode 2: a[b] */ \
    X(IF_GIVEN,     VALUE,  NONE,   NONE,  JUMP, 1) /* the parameter a had an argument */ \
    X(IF_EXTENDED,  NONE,   NONE,   NONE,  JUMP, 1) \
    X(TEXT,         TEXT,   NONE,   NONE,  NONE, 1) \
    X(PRINT,        TEXT,   VALUE,  NONE,  NONE, 1) /* each print starts with the text a */ \
    X(PRINT_NAME,   TEXT,   NAME,   NONE,  NONE, 1) \
    X(PRINT_MEMBER, TEXT,   VALUE,  TEXT,  NONE, 2) \
    X(PRINT_SUM,    TEXT,   LIST,   NONE,  NONE, 1) \
    X(POSITION,     TARGET, NONE,   NONE,  NONE, 1) /* a = how much has been written */ \
    X(CAPTURE,      TARGET, VALUE,  NONE,  NONE, 1) /* takes back what came after position b */ \
    X(MARK,         VALUE,  NUMBER, NONE,  NONE, 1) /* adds the bits b to the marks from there */ \
    X(CONVERT,      TARGET, VALUE,  NONE,  NONE, CONVERSION_COUNT) \
    X(AUTOESCAPE,   TARGET, VALUE,  NONE,  NONE, 1) /* a = the old setting; b is the new one */ \
    /* A loop's body writes only registers after a, so its memory can be given back. */ \
    X(LOOP,         TARGET, VALUE,  NONE,  JUMP, LOOP_MODES) /* a = the loop over b */ \
    X(NEXT,         TARGET, NONE,   NONE,  JUMP, 1) /* jumps back with the next item in a */ \
    X(NEXT_PAIR,    TARGET, TARGET, NONE,  JUMP, 1) \
    X(END_LOOP,     NONE,   NONE,   NONE,  JUMP, 2) /* jumps after a pass; mode 1: a whole one */ \
    X(LOOP_FIELD,   TARGET, NONE,   NONE,  NONE, FIELD_COUNT) /* of the innermost loop */ \
    X(FILTER_ITEMS, TARGET, VALUE,  CODE,  NONE, 1) /* the items of b that pass c, lazily */ \
    X(EXPORT,       TEXT,   VALUE,  NONE,  NONE, 2) /* mode 1: for blocks, but not importers */ \
    X(INCLUDE,      VALUE,  LIST,   NONE,  NONE, 8) /* b has the local variables, by name */ \
    X(IMPORT,       TARGET, VALUE,  LIST,  NONE, 2) \
    X(EXTENDS,      VALUE,  NONE,   NONE,  NONE, 1) \
    X(BLOCK,        CODE,   LIST,   NONE,  NONE, 2) /* mode 1: required */ \
    X(SELF,         TARGET, NONE,   NONE,  NONE, 1) \
    X(SUPER,        TARGET, TEXT,   NONE,  NONE, 1) \
    X(SPELL,        TARGET, SPELL,  LIST,  NONE, 2) /* mode 1 prints the result */ \
    X(MESSAGE,      TARGET, VALUE,  NONE,  NONE, 1) /* a = a new message, with the header b */ \
    X(END_MESSAGE,  VALUE,  VALUE,  NONE,  NONE, 1) /* gives it what came after position b */ \
    X(APPEND,       VALUE,  VALUE,  NONE,  NONE, 1) /* adds b to the list a */ \
    X(WHOLE_PASS,   NONE,   NONE,   NONE,  NONE, 1) /* a pass has reached the end of the body */
// clang-format on

typedef enum Opcode {
#define X(name, ...) OP_##name,
    OPCODES(X)
#undef X
} Opcode;

/* The modes of the three calls, as bits. With CALL_SPREAD, the last two positional operands are a
 * list of more arguments and a mapping of more keywords. */
enum {
    CALL_PRINT = 1,
    CALL_SPREAD = 2,
    CALL_MODES = 4
};
/* A bit in the modes of IF_EQUAL and IF_MEMBER_IS. A foreign object's `!=` need not be the opposite
 * of its `==`, so it is asked what the template asked. */
enum {
    ASKS_NOT_EQUAL = 4
};
/* The modes of INCLUDE and IMPORT, as bits. */
enum {
    LOAD_WITH_CONTEXT = 1,
    LOAD_IF_PRESENT = 2,
    LOAD_OR_NOTICE = 4
};

typedef enum Conversion {
    CONVERT_ESCAPE,
    CONVERT_ESCAPE_IF_ON, /* where autoescape is only known at run time */
    CONVERT_SAFE,
    CONVERT_SAFE_IF_ON,
    CONVERT_REQUIRE_STRING,
    CONVERSION_COUNT,
} Conversion;

typedef enum LoopMode {
    LOOP_PLAIN,
    LOOP_ITEMS_METHOD, /* over b.items(), with no tuples made */
    LOOP_ITEMS_FILTER, /* over b | items */
    LOOP_RECURSIVE,    /* the running function is its body */
    LOOP_MODES,
} LoopMode;

typedef enum LoopField {
    FIELD_INDEX0,
    FIELD_INDEX,
    FIELD_FIRST,
    FIELD_LAST,
    FIELD_LENGTH,
    FIELD_REVINDEX,
    FIELD_REVINDEX0,
    FIELD_PREVITEM,
    FIELD_NEXTITEM,
    FIELD_DEPTH,
    FIELD_DEPTH0,
    FIELD_COUNT,
} LoopField;

/* FIELD_COUNT if `loop` has no such field. */
LoopField ct_loop_field_named(ct_value name);

/* Operands have 32 bits, so that no template within the limits has too many of anything. */
typedef struct Instruction {
    uint16_t opcode, mode;
    int32_t a, b, c, d;
} Instruction;

/* `count` positional values, then `named` more, and then the names of those. */
typedef struct OperandList {
    int32_t count, named;
    int32_t values[];
} OperandList;

typedef struct OpcodeInfo {
    char name[15];
    uint8_t modes;
    uint8_t operands[4];
} OpcodeInfo;

#define X(...) +1 // NOLINT(bugprone-macro-parentheses): it counts the rows
enum {
    OPCODE_COUNT = 0 OPCODES(X)
};
#undef X

extern const OpcodeInfo ct_opcodes[OPCODE_COUNT];

#endif
