/* The C side of the JavaScript package: what its files share.
 *
 * JavaScript calls an operation with a session. It has first written the arguments into memory as a
 * message, and it then reads the result as another. The module asks JavaScript for things, such as
 * a filter's result, with messages too. src/writer.ts and src/reader.ts are the other end. */
#ifndef CT_JS_MODULE_H
#define CT_JS_MODULE_H

#include "cantrip_front.h"
#include "cantrip_grammar.h"
#include "cantrip_stores.h"
#include "cantrip_values.h"

/* For any other target, these files are compiled only so that the compiler and the linter see them.
 */
#ifdef __wasm__
#define EXPORT(name) __attribute__((export_name(#name)))
#define IMPORT(name) __attribute__((import_module("cantrip"), import_name(#name)))
#else
#define EXPORT(name)
#define IMPORT(name)
#endif

/* A message is a sequence of 32-bit words. A value starts with a word that has a tag in its low
 * five bits, and a number in the rest. */
typedef enum Tag {
    TAG_UNDEFINED,
    TAG_NULL,
    TAG_BOOLEAN,
    TAG_SMALL_INTEGER,
    TAG_FLOAT,       /* a double follows */
    TAG_INTEGER,     /* a double follows, which is a whole number */
    TAG_BIG_INTEGER, /* a string of its digits follows */
    /* From JavaScript, the number is a length in bytes, and UTF-8 follows, padded to a word. To
     * JavaScript, it is a length in characters. The address of an ASCII string follows, but any
     * other string follows itself, in UTF-16. */
    TAG_ASCII,
    TAG_STRING,
    TAG_SAFE, /* a string follows, which needs no escaping */
    TAG_JSON, /* a string of JSON follows */
    /* The items follow, or keys and values in turn. To JavaScript, TAG_END comes after them. From
     * JavaScript, the number is their count, or -1 for a Map, which ends with TAG_END. The keys of
     * any other mapping are different strings. */
    TAG_LIST,
    TAG_MAP,
    TAG_END,
    TAG_OBJECT, /* one that stays in JavaScript: the number is its index; an ObjectKind follows */
    TAG_KEY,    /* a string that the module keeps: the number is its index */
    TAG_JUMP,   /* the message goes on at the address that follows */
} Tag;

enum {
    TAG_BITS = 5
};

typedef enum ObjectKind {
    OBJECT_FUNCTION,
    OBJECT_INSTANCE,
    OBJECT_DATE,
} ObjectKind;

/* What the module can ask of an object. */
typedef enum Question {
    ASK_CALL,     /* its result for a list of arguments */
    ASK_PROPERTY, /* the property of this name */
    ASK_ENTRIES,  /* its own properties, as a mapping */
    ASK_TEXT,
} Question;

typedef struct Engine {
    ct_engine *engine;
    ct_options options;
    ct_limits limits;
    ct_bundle *bundle;
    ct_run *keeper; /* holds the copies that the engine borrows, such as its rows' names */
} Engine;

/* A conversation's text from the platform's database: see stores.c. */
typedef struct Stored {
    char *bytes; /* NULL if there is none yet */
    size_t length;
    bool is_changed;
    char claim[32];
} Stored;

enum {
    INBOX_WORDS = 2048
};

typedef struct Session {
    /* Room for the start of JavaScript's message, which lasts until its next one. */
    int32_t inbox[INBOX_WORDS];
    ct_run *run;
    Engine *engine;
    /* The last message to JavaScript. */
    int32_t *words;
    size_t word_count, word_capacity;

    bool is_replying;
    ct_wait wait;
    Stored stored;
} Session;

/* ---- session.c ---- */

/* The session whose operation is running. */
Session *js_current(void);
/* Asks JavaScript about the object with this index. The engine's own have negative ones. */
ct_value js_ask(Question question, int32_t index, ct_value argument);

typedef ct_value Operation(Session *session, ct_run *run, const ct_value *args);
/* Reads the arguments, and gives the message with the result or the error. */
const int32_t *js_serve(Session *session, const int32_t *message, Operation *operation);

/* Starts the definition of an operation that JavaScript can call by this name. */
#define OPERATION(name)                                                               \
    static Operation name;                                                            \
    EXPORT(name) const int32_t *js_##name(Session *session, const int32_t *message) { \
        return js_serve(session, message, name);                                      \
    }                                                                                 \
    static ct_value name(Session *session, ct_run *run, const ct_value *args)

/* The library's handles travel as integers. */
static inline ct_value js_handle(const void *pointer) {
    return pointer ? ct_integer((intptr_t)pointer) : ct_bare(CT_FAILED);
}
static inline void *js_pointer(ct_value handle) {
    return ct_type_of(handle) == CT_INTEGER ? (void *)(intptr_t)handle.as.integer : NULL;
}
/* The result of an operation that has none but its success. */
static inline ct_value js_outcome(bool succeeded) {
    return succeeded ? ct_none() : ct_bare(CT_FAILED);
}

/* ---- reading.c and writing.c ---- */

/* Reads one value, and moves the cursor past it. Strings are not copied. */
ct_value js_read(ct_run *run, const int32_t **cursor);
/* These add to the session's message. False on failure. */
bool js_write_word(Session *session, Tag tag, int32_t number);
bool js_write(Session *session, ct_value value);

/* ---- utf16.c ---- */

bool js_is_ascii(ct_text text);
/* There must be room for a unit for each byte. It gives the number of units. */
size_t js_to_utf16(ct_text text, uint16_t *units);

/* ---- objects.c ---- */

ct_value js_object(ct_run *run, ObjectKind kind, int32_t index);
/* The index of a value that stands for one of JavaScript's objects; -1 for any other. */
int32_t js_index_of(ct_value value);
/* Calls a function. The named arguments, if there are any, are a last argument. */
ct_value js_call(ct_run *run, int32_t index, ct_value positional, ct_value named);
/* A tokenizer that lasts until the run is reset, for a function; NULL if none is given. */
ct_tokenizer *js_tokenizer(ct_run *run, ct_value function);

/* ---- stores.c ---- */

/* A store on the session's `stored`, until its run is reset; NULL on failure. */
ct_store *js_platform_store(Session *session);

/* ---- absent.c ---- */

/* Adds the standard host's spells and commands, each of which fails and says why. */
bool js_define_absent(ct_engine *engine);
ct_value js_refuse_absent(ct_run *run, const ct_value *args);
/* These two are made at build time, by list_host_rows.c. */
extern const ct_intrinsic js_absent_rows[];
extern const size_t js_absent_row_count;

#endif
