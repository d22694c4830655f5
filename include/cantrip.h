/* Cantrip: a template compiler and bytecode VM for LLM prompts.
 *
 * An engine holds the intrinsics and the template cache. Set it up first; after that any number
 * of threads may share it, and the templates made with it. A run is one thread's workspace: it
 * owns values, output and the last error, and is meant to be reused.
 *
 * All text is UTF-8. Pointers passed in are borrowed for the call, unless a comment says more.
 * docs/api.md is a guide to these functions, and docs/glossary.md explains the words.
 *
 * Structs gain fields at their ends in later releases, so fill them in by name and leave the rest
 * zero. For a struct that the library copies, an inline function passes the size that you were
 * compiled with. One that it keeps by address has a `size` field: set it to the struct's `sizeof`
 * to use the fields after it. */
#ifndef CANTRIP_H
#define CANTRIP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define CT_API __attribute__((visibility("default")))
#define CT_PRINTF(position) __attribute__((format(printf, position, (position) + 1)))

typedef struct ct_engine ct_engine;
typedef struct ct_template ct_template;
typedef struct ct_bundle ct_bundle;
typedef struct ct_run ct_run;

/* Bytes that someone else owns. They need not end in NUL, and may hold one. */
typedef struct ct_text {
    const char *bytes;
    size_t length;
} ct_text;

/* The library's version, such as "0.3.0". */
CT_API const char *ct_version(void);

/* ---- Engines and runs ---- */

/* `resize` acts as realloc does, and as free when `size` is 0. Every thread that uses the engine
 * calls it. */
typedef struct ct_allocator {
    void *(*resize)(void *data, void *block, size_t size);
    void *data;
} ct_allocator;

typedef struct ct_limits {
    uint64_t source;   /* bytes in a template */
    uint64_t reply;    /* bytes in a reply */
    uint64_t data;     /* bytes in a data file */
    uint64_t file;     /* bytes in a file that a spell reads */
    uint64_t nesting;  /* levels in source or data */
    uint64_t depth;    /* levels of macros and includes */
    uint64_t steps;    /* work in one render, that inside filters included */
    uint64_t memory;   /* bytes for one render, output included */
    uint64_t programs; /* programs and requests that one render starts */
    uint64_t seconds;  /* time for each of those */
} ct_limits;

/* Makes an engine with the standard intrinsics, or NULL without memory. `allocator` is copied;
 * NULL means libc's. Free the engine after its runs, templates and bundles. */
CT_API ct_engine *ct_engine_new(const ct_allocator *allocator);
CT_API void ct_engine_free(ct_engine *engine);

/* Makes a run, or NULL without memory. The caller frees it. */
CT_API ct_run *ct_run_new(ct_engine *engine);
CT_API void ct_run_free(ct_run *run);
CT_API ct_engine *ct_engine_of(const ct_run *run);
/* Drops the run's values, output and error. The run keeps some memory for its next render. The
 * extra memory that a huge render took is freed here, or else when the next render begins. */
CT_API void ct_run_reset(ct_run *run);
/* The run's own limits, which start at their defaults. You may change them between renders. */
CT_API ct_limits *ct_run_limits(ct_run *run);
/* Fails the render in progress, or else the next one. This is the only call on a run that another
 * thread may make. */
CT_API void ct_cancel(ct_run *run);
/* Fixes the run's clock, in seconds since 1970. `ct_now` reads it, or else the system's. */
CT_API void ct_set_now(ct_run *run, int64_t seconds);
CT_API int64_t ct_now(const ct_run *run);

/* ---- Errors ---- */

typedef enum ct_error_kind {
    CT_ERROR_SYNTAX = 1,
    CT_ERROR_UNDEFINED,
    CT_ERROR_RUNTIME,
    CT_ERROR_NOT_FOUND, /* no template has that name */
    CT_ERROR_DATA,
    CT_ERROR_BUNDLE,
    CT_ERROR_LIMIT,
    CT_ERROR_MEMORY,
    CT_ERROR_CANCELLED,
    CT_ERROR_IO,         /* a file, a program or a request */
    CT_ERROR_PERMISSION, /* a grant is lacking, or the node or the user may not do this */
    CT_ERROR_STORE,
    CT_ERROR_SETTING, /* a setting is unknown, has a wrong value, or contradicts another */
} ct_error_kind;

typedef struct ct_error {
    ct_error_kind kind;
    const char *message;
    const char *name;      /* of the template or data file; "" if there is none */
    uint32_t line, column; /* from 1, in code points; 0 if there is no place */
    const char *report;    /* for people: place, message, source line, caret and callers */
    const char *setting;   /* that it concerns, such as "limits.steps"; "" if there is none */
} ct_error;

/* Why the last failed call failed. The run owns it, until another call fails. */
CT_API const ct_error *ct_last_error(ct_run *run);

/* Some messages tell the user which setting to change. The library knows a setting by its key in
 * cantrip_front.h, such as "limits.steps". A front end gives a function that turns the key into
 * what its own users write, such as "--max-steps". Without one, messages have the key itself. */
typedef struct ct_setting_name {
    char text[64];
} ct_setting_name;

typedef ct_setting_name ct_setting_namer(const char *setting);

/* Call it before making runs. Any thread that uses the engine may call `namer`, whose names
 * must have no percent sign. */
CT_API void ct_set_setting_namer(ct_engine *engine, ct_setting_namer *namer);
/* The name of a setting, as the run's front end writes it. */
CT_API ct_setting_name ct_name_setting(const ct_run *run, const char *setting);
/* Makes a run name settings as another does, whose engine may differ. */
CT_API void ct_name_settings_as(ct_run *run, const ct_run *other);

/* ---- Values ---- */

typedef enum ct_type {
    CT_UNDEFINED,
    CT_NONE,
    CT_BOOLEAN,
    CT_INTEGER,
    CT_FLOAT,
    CT_BIG_INTEGER, /* past 64 bits: it keeps its digits, prints and compares */
    CT_STRING,
    CT_LIST,
    CT_MAP,
    CT_NAMESPACE,
    CT_OBJECT,
    /* These are signals from a function to its caller, never data. */
    CT_DONE,    /* an iterator has no more items */
    CT_WRITTEN, /* the result is the text that the intrinsic wrote */
    CT_FAILED,  /* the run holds an error */
} ct_type;

/* Pass values by copy, and never free one. A value that you make outside a render lasts until its
 * run is reset. Until then any render may read it, even on another run, and no render changes it.
 * `head` is private. */
typedef struct ct_value {
    uint64_t head;
    union {
        int64_t integer; /* also a boolean, as 0 or 1 */
        double real;
        const char *bytes;
        struct ct_list *list;
        struct ct_map *map;
        struct ct_object *object;
    } as;
} ct_value;

static inline ct_type ct_type_of(ct_value value) {
    return (ct_type)(value.head & 0xff);
}
static inline bool ct_failed(ct_value value) {
    return ct_type_of(value) == CT_FAILED;
}

/* A value of a type that has no content: CT_UNDEFINED, CT_NONE or a signal. */
static inline ct_value ct_bare(ct_type type) {
    ct_value value = {(uint64_t)type, {0}};
    return value;
}
static inline ct_value ct_undefined(void) {
    return ct_bare(CT_UNDEFINED);
}
static inline ct_value ct_none(void) {
    return ct_bare(CT_NONE);
}
static inline ct_value ct_boolean(bool truth) {
    ct_value value = {CT_BOOLEAN, {truth}};
    return value;
}
static inline ct_value ct_integer(int64_t integer) {
    ct_value value = {CT_INTEGER, {integer}};
    return value;
}
static inline ct_value ct_float(double real) {
    ct_value value = {CT_FLOAT, {0}};
    value.as.real = real;
    return value;
}

/* The bytes of a string, the digits of a big integer, or the name of what is undefined. The value's
 * owner owns them. */
static inline ct_text ct_text_of(ct_value string) {
    ct_text text = {string.as.bytes, (size_t)(string.head >> 32)};
    return text;
}

/* The functions that build values. One that fails gives CT_FAILED or false, and the run remembers
 * the failure: the render in progress fails, or else the next one. So you can build a whole tree
 * with no check between the calls. */

/* Copies the bytes, and refuses invalid UTF-8. */
CT_API ct_value ct_string(ct_run *run, const char *bytes, size_t length);
/* The same, but each byte that is not UTF-8 becomes U+FFFD. */
CT_API ct_value ct_mended_string(ct_run *run, const char *bytes, size_t length);
CT_API ct_value ct_cstring(ct_run *run, const char *text);
CT_API ct_value ct_format(ct_run *run, const char *format, ...) CT_PRINTF(2);
/* A string that points to your bytes, which are neither copied nor checked. They must be valid
 * UTF-8, be under 4 GiB, and outlive the value. Set `ascii` only if all of them are below 0x80. */
CT_API ct_value ct_borrow(const char *bytes, size_t length, bool ascii);
/* The same string, exempt from autoescaping. */
CT_API ct_value ct_safe(ct_value string);
CT_API bool ct_is_safe(ct_value value);
/* An integer of any size, from decimal digits after an optional minus sign. */
CT_API ct_value ct_parse_integer(ct_run *run, const char *digits, size_t length);
CT_API ct_value ct_list(ct_run *run);
CT_API bool ct_append(ct_run *run, ct_value list, ct_value item);
/* The same items, as a tuple. */
CT_API ct_value ct_tuple(ct_value list);
CT_API bool ct_is_tuple(ct_value value);
/* A mapping keeps the order in which its keys were first set. `ct_set` copies `key`. */
CT_API ct_value ct_map(ct_run *run);
CT_API bool ct_put(ct_run *run, ct_value map, ct_value key, ct_value value);
CT_API bool ct_set(ct_run *run, ct_value map, const char *key, ct_value value);
/* Moves `file` past its byte-order mark, if it has one. Fails if the file is not UTF-8, and the
 * error has the place of the first bad byte. */
CT_API bool ct_check_encoding(ct_run *run, const char *name, ct_text *file);
/* Reads JSON as Python does: 1.0 stays a float, and integers keep every digit. The result does
 * not point into `bytes`. `name` is for errors. */
CT_API ct_value ct_parse_json(ct_run *run, const char *name, const char *bytes, size_t length);
/* Where the JSON list or object at the start of some bytes ends; `length` if it does not. */
CT_API size_t ct_json_length(const char *bytes, size_t length);

/* The functions that read values. They work on a host's objects as well as on lists and mappings,
 * and they fail where Python would raise an exception. */

CT_API bool ct_is_list(ct_value value);
CT_API bool ct_is_mapping(ct_value value);
CT_API bool ct_is_iterable(ct_value value);
/* Whether the render has changed a copy of any of its data, which the readers then see instead. */
CT_API bool ct_has_changed_data(const ct_run *run);
/* Python's name for the value's type, for messages. */
CT_API const char *ct_type_name(ct_value value);
/* The number of items, or of a string's code points; -1 on failure. */
CT_API int64_t ct_length(ct_run *run, ct_value value);
/* `value[key]`, or undefined where there is no such item. Methods are not items. */
CT_API ct_value ct_item(ct_run *run, ct_value value, ct_value key);
/* A mapping's value for `key`. Undefined if it has none, or is no mapping, so calls can chain. */
CT_API ct_value ct_get(ct_run *run, ct_value mapping, const char *key);
CT_API bool ct_truth(ct_run *run, ct_value value);
CT_API bool ct_equal(ct_run *run, ct_value left, ct_value right);
/* The value as a template prints it. */
CT_API ct_value ct_to_string(ct_run *run, ct_value value);
/* The same with a NUL after it, owned by the run. NULL on failure, or if the text holds a NUL. */
CT_API const char *ct_to_cstring(ct_run *run, ct_value value);
/* The items of a list as a template prints them, with `separator` between. */
CT_API ct_value ct_join(ct_run *run, ct_value items, const char *separator);
/* Compact JSON, with keys in order and text unescaped. */
CT_API ct_value ct_to_json(ct_run *run, ct_value value);

typedef struct ct_items {
    const ct_value *values;
    size_t count;
} ct_items;

typedef struct ct_entry {
    ct_value key, value;
} ct_entry;

typedef struct ct_entries {
    const ct_entry *values;
    size_t count;
} ct_entries;

/* The first gives all items of anything iterable, and the second all entries of a mapping. Both
 * give none on failure. The array lasts as long as the value does, or until that changes. */
CT_API ct_items ct_items_of(ct_run *run, ct_value iterable);
CT_API ct_entries ct_entries_of(ct_run *run, ct_value mapping);

/* ---- Host objects ---- */

/* The arguments of a call. `values` has `count` positional ones, and then the values of `named`
 * keyword arguments, whose names are in `names`. */
typedef struct ct_arguments {
    const ct_value *values;
    size_t count;
    const ct_value *names;
    size_t named;
} ct_arguments;

typedef enum ct_protocol {
    CT_RECORD,   /* only attributes */
    CT_SEQUENCE, /* a list: needs `length` and `item` */
    CT_MAPPING,  /* needs `length`, `item` and `entries` */
    CT_ITERATOR, /* single use: needs `next` */
    CT_FOREIGN,  /* every operation on it is the host's: see cantrip_language.h */
} ct_protocol;

/* How templates read a host's object in place. What the protocol does not need may be NULL. */
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): fields can only be added at the end
typedef struct ct_class {
    const char *name;
    ct_protocol protocol;
    /* Gives undefined for a name that the object lacks. */
    ct_value (*attribute)(ct_run *run, void *self, ct_value name);
    int64_t (*length)(ct_run *run, void *self);
    /* A sequence gets an integer within its length. A mapping gets any key, and may give
     * undefined. */
    ct_value (*item)(ct_run *run, void *self, ct_value key);
    /* A CT_MAP with the same entries. */
    ct_value (*entries)(ct_run *run, void *self);
    /* The next item, or CT_DONE. */
    ct_value (*next)(ct_run *run, void *self);
    /* `count` items of a sequence, all within its length. By default they are read one by one. */
    ct_value (*slice)(ct_run *run, void *self, int64_t start, int64_t step, int64_t count);
    ct_value (*call)(ct_run *run, void *self, const ct_arguments *arguments);
    /* The string to print: Python's repr() if `quoted`, or else its str(). */
    ct_value (*text)(ct_run *run, void *self, bool quoted);
    bool (*truth)(ct_run *run, void *self);
    /* The string or number that a record stands for, as an enum's member does; or undefined. */
    ct_value (*scalar)(ct_run *run, void *self);
    /* Compares two records of this class, and gives 0 if they are equal. If `orders` is set, the
     * result must be negative if `self` is the lesser, and positive if `other` is. Without
     * `compare` and `hash`, a record equals only itself. */
    int (*compare)(ct_run *run, void *self, void *other, bool orders);
    uint64_t (*hash)(ct_run *run, void *self);

    size_t size; /* of this struct; 0 if none of the following is set */
    /* `item in self`, for a collection that can tell without a search. */
    bool (*contains)(ct_run *run, void *self, ct_value item);
    /* A list of up to `count` items from the end, for a sequence whose length is costly to find.
     * For a mapping, it is a CT_MAP of the last entries. */
    ct_value (*last)(ct_run *run, void *self, int64_t count);
    /* What a template gets for a key that a mapping lacks, as from Python's `__missing__`. */
    ct_value (*missing)(ct_run *run, void *self, ct_value key);
    /* A list of what a loop goes through, where that is not the items; or else undefined. */
    ct_value (*iterate)(ct_run *run, void *self);
    /* Applies an operator to one or two operands, of which one is of this class: "+", "-", "*",
     * "/", "//", "%", "**", "==", "<", "neg", "pos", "abs", "int" or "round". Undefined if it does
     * not apply. */
    ct_value (*operate)(ct_run *run, const char *name, ct_items operands);
    /* Its objects are undefined to `default`, and to the tests of a template that is not optimised.
     */
    bool is_undefined;
    /* For a loop over a sequence, in place of `length` and `item`: the item at an index that is not
     * negative, or CT_DONE past the end. */
    ct_value (*step)(ct_run *run, void *self, int64_t index);
    /* A CT_LIST with all of a sequence's items, where that is quicker than one by one. */
    ct_value (*items)(ct_run *run, void *self);
    /* For a loop over a mapping, in place of `entries`. It reads the next entry, if there is one,
     * into whichever of `key` and `value` is not NULL. `*place` is 0 at the start. The class
     * keeps its position there, which must not be 0 once it has read an entry. It gives the
     * mapping's length, or -1 on failure. */
    int64_t (*next_entry)(ct_run *run, void *self, size_t *place, ct_value *key, ct_value *value);
} ct_class;

/* `type` and `self` must outlive the value. */
CT_API ct_value ct_object(ct_run *run, const ct_class *type, void *self);
/* The `self` of an object of this class; NULL for any other value. */
CT_API void *ct_self(ct_value value, const ct_class *type);

/* ---- Intrinsics ---- */

typedef enum ct_dialect {
    CT_DIALECT_AGENT,
    CT_DIALECT_JINJA,
    CT_DIALECT_CHAT,
    CT_DIALECT_SPELL,
    CT_DIALECT_GRAPH,
} ct_dialect;

typedef enum ct_intrinsic_kind {
    CT_FILTER,
    CT_TEST,
    CT_FUNCTION,
    CT_GLOBAL, /* a name whose value the function gives; it has no parameters */
    CT_STRING_METHOD,
    CT_LIST_METHOD,
    CT_MAP_METHOD,
    CT_NUMBER_METHOD,
    CT_SPELL,    /* a tag or a placeholder in text */
    CT_COMMAND,  /* serves `command=|<|name(…)|>|` */
    CT_FINISHER, /* finishes staged work: see ct_staging */
} ct_intrinsic_kind;

/* The function of an intrinsic. `args` has one value for each of its parameters. Those values, and
 * all that the function makes, last only until it returns. To make one last longer, return it or
 * call `ct_keep`. */
typedef ct_value ct_function(ct_run *run, const ct_value *args);

/* What a run may do beyond reading. It has none by default. */
typedef enum ct_grant {
    CT_ALLOW_WRITE = 1,
    CT_ALLOW_DELETE = 2,
    CT_ALLOW_PUBLISH = 4, /* change what other users' prompts will read */
    CT_ALLOW_EXEC = 8,
    CT_ALLOW_NET = 16,
    CT_ALLOW_AGENTS = 32,
} ct_grant;

/* The name of one grant, such as "write"; NULL past the last. */
CT_API const char *ct_grant_name(unsigned grant);

/* How a spell is written. A spell's parameters are the names of its attributes. It may also list
 * these special parameters. Every argument is a string.
 *
 *   key       the text that the `*` in the spell's name stood for
 *   body      the text between its two tags
 *   closer?   its closing tag, if it had one
 *   rest      the text after it, up to the next such spell or the end */
typedef enum ct_shape {
    /* `<name a="1">` or `<name a="1"/>`. If it has the parameter `body`, it needs `</name>`. With
     * `body?`, the closing tag is optional. */
    CT_TAG,
    /* The row's name is the whole text of the spell, such as `{agent_name}`, `{*.输出}`,
     * `$get:project.*$` or `--code--`. */
    CT_PLACEHOLDER,
    /* It has a syntax that is built into the lexer, so only the standard library can add one. */
    CT_SYNTAX,
} ct_shape;

/* Where a spell runs; anywhere else it is text. */
typedef enum ct_where {
    CT_IN_TEMPLATES = 1, /* at either stage */
    CT_AT_OUTPUT = 2,    /* in a reply, or a template at the output stage */
} ct_where;

/* Special rules for a spell, a command or a global. */
typedef enum ct_trait {
    /* Its name is a common word, such as `del`. So a tag of that name with other attributes or
     * another kind of body is ordinary text, and not a faulty spell. */
    CT_EVERYDAY = 1,
    /* Its body is a name, and is trimmed. If the body starts with a tag that is no spell, the whole
     * is taken for other markup, and stays text. */
    CT_NAME_BODY = 2,
    CT_EXACT_BODY = 4,   /* no output spell or command in the body, or in `rest`, runs */
    CT_CODE_BODY = 8,    /* nothing in the body runs or is filled in */
    CT_RUNS_TO_END = 16, /* it need not be closed */
    CT_MAY_BE_TEXT = 32, /* in a template, it is text if it is not closed */
    /* Normally a result is hidden from every view that any argument was hidden from. With this
     * trait that is not done, and the function must hide its result itself. */
    CT_KEEPS_VIEWS = 64,
    CT_IRREVERSIBLE = 128, /* it starts a program or a request, so it waits for a reply's end */
    CT_OMITS_BLANKS = 256, /* an attribute that is written blank counts as not given */
    CT_ONLY_TEXT = 512,    /* the spell changes nothing: it only gives text */
    /* A command whose changes depend on what it reads from the state. It is called again at the
     * commit, under the store's lock, and those changes and that result are the ones that count. */
    CT_REPLAYED = 1024,
    /* A command of Cantrip's own. If the prompt offered any tools, such a command runs only if it
     * was offered by its name. */
    CT_BUILT_IN = 2048,
    /* A command that stands for a function which is a tool. No reply or template reaches this row;
     * only `ct_call_command` does. A reply runs the function if its prompt offered it: see
     * `functions` in ct_setup. */
    CT_FUNCTION_TOOL = 4096,
    /* A global whose members are the state's nodes, such as `role`. */
    CT_NAMES_NODES = 1 << 20,
    /* A global that has no members but other rows. For example, `sys.time` is a row of its own. */
    CT_FIXED_MEMBERS = 1 << 21,
} ct_trait;

/* What a row is to the lexer and the compiler. A host's rows are plain. */
typedef enum ct_form {
    CT_FORM_PLAIN,
    CT_FORM_INTERNAL, /* only compiled code calls it, and no template can name it */
    /* A row of the next three forms is found only by its own syntax. So it may have the same name
     * as a plain row, and neither hides the other. */
    CT_FORM_ROOT,       /* a global that exists only before `.` or `[`, as `role` does */
    CT_FORM_INDEX,      /* a method that takes brackets, as in `list.first[2]` */
    CT_FORM_ANY_MEMBER, /* it serves every name that is no method, as in `list.KEY` */
    /* The rest are spells. */
    CT_FORM_NODE_PART,  /* a placeholder whose key names a node, which must exist */
    CT_FORM_NODE_COUNT, /* the same, but the node need not exist */
    CT_FORM_THINKING,
    CT_FORM_ANSWER,
    CT_FORM_RAW,      /* in a reply, all after it is text */
    CT_FORM_FENCE,    /* a Markdown fence of some language */
    CT_FORM_BRACKETS, /* `[[[…]]]` */
    CT_FORM_VERBATIM, /* `__source_code__begin:…__source_code__end:` */
    CT_FORM_ESCAPE,   /* a backslash and a brace */
    CT_FORM_PATH,     /* a file's path in angle brackets */
} ct_form;

/* Describes one intrinsic: a filter, test, function, global, method, spell or command. Such a
 * struct is called a row. */
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): fields can only be added at the end
typedef struct ct_intrinsic {
    ct_intrinsic_kind kind;
    const char *name;
    /* As in Python: "text, width=4, fill=' ', key?, *args, **kwargs", at most 12. The subject of a
     * filter, test or method comes first. A default is none, true, false, a number or a 'string'.
     * `key?` is undefined when not given. `*args` arrives as a tuple, `**kwargs` as a mapping.
     * Parameters before a `/` cannot be given by name. */
    const char *parameters;
    ct_function *function;
    const char *summary; /* a line of documentation */
    unsigned dialects;   /* bits `1 << CT_DIALECT_CHAT` and so on; 0 for all */
    bool mutates;        /* a method that changes its subject: `chat` refuses those */
    void *data;          /* for `ct_intrinsic_data` */
    unsigned traits;     /* ct_trait bits */
    unsigned grants;     /* the ct_grant bits that a spell or a command needs */

    /* The rest is for spells. */
    ct_shape shape;
    unsigned where;     /* ct_where bits */
    const char *within; /* it is a spell only directly inside this one */
    const char *closer; /* another name that its closing tag may have */
    /* Gets the source of the body. If it gives false, the tags and the body are ordinary text. */
    bool (*accepts)(ct_text body);
    const char *number; /* in PowerCore's manual, such as "5.1, 5.2" */

    const char *schema; /* for a command: a JSON Schema of its arguments, for native tool calling */
    ct_form form;
} ct_intrinsic;

/* Adds rows to the engine. A row hides any earlier one of the same kind and name. The rows are
 * copied, but what they point to must outlive the engine. Call this before you compile or load a
 * template that uses them. It gives false if some `parameters` are malformed, or without memory. */
CT_API bool ct_define_sized(ct_engine *engine, const ct_intrinsic *rows, size_t count,
                            size_t row_size);
static inline bool ct_define(ct_engine *engine, const ct_intrinsic *rows, size_t count) {
    return ct_define_sized(engine, rows, count, sizeof *rows);
}

/* Calls `visit` with each row of the dialect that no other hides, in no set order. */
CT_API void ct_each_intrinsic(const ct_engine *engine, ct_dialect dialect,
                              void (*visit)(void *data, const ct_intrinsic *row), void *data);

/* For use inside an intrinsic or a class's callback. */

/* The `data` of the row being called. Read it before calling back into the run. */
CT_API void *ct_intrinsic_data(const ct_run *run);
/* The variables that the render in progress was given; undefined in a reply. */
CT_API ct_value ct_render_data(const ct_run *run);
/* Fails the run and gives CT_FAILED. The first failure is the one reported. */
CT_API ct_value ct_fail(ct_run *run, const char *format, ...) CT_PRINTF(2);
CT_API ct_value ct_fail_as(ct_run *run, ct_error_kind kind, const char *format, ...) CT_PRINTF(3);
/* The same for an error that concerns a setting. Where `format` has "{setting}", the message has
 * that setting's name. */
CT_API ct_value ct_fail_setting(ct_run *run, ct_error_kind kind, const char *setting,
                                const char *format, ...) CT_PRINTF(4);
/* Fails with "`what` the limit of `limit`", and says which setting raises it. `field` is the name
 * of a field of ct_limits. */
CT_API ct_value ct_fail_limit(ct_run *run, const char *what, uint64_t limit, const char *field);
/* Adds "did you mean" to the failure, if one of a list of names is close to `wanted`. */
CT_API void ct_suggest_among(ct_run *run, ct_value wanted, ct_items names);
/* Places the failure at byte `offset` of a file that the host was reading. */
CT_API void ct_fail_in(ct_run *run, const char *name, ct_text file, size_t offset);
CT_API bool ct_has_failed(const ct_run *run);
/* Forgets a failure, to go on without whatever failed. */
CT_API void ct_recover(ct_run *run);
/* Counts work against the limit on steps. One step stands for about 5 ns. It gives false once the
 * run must stop. */
CT_API bool ct_spend(ct_run *run, uint64_t steps);
/* False once the run has failed or was cancelled. A function that waits should ask this often. */
CT_API bool ct_may_continue(ct_run *run);
/* Memory that lasts as a value does; NULL on failure. It is aligned for a pointer or a double. */
CT_API void *ct_allocate(ct_run *run, size_t size);
/* Makes all values that exist now last until the run's next render or reset. */
CT_API void ct_keep(ct_run *run);
/* Calls `release` when those values go. On failure it calls it at once, and gives false. */
CT_API bool ct_defer(ct_run *run, void (*release)(void *), void *resource);
/* An intrinsic may write its result piece by piece, and then return `ct_written()`. */
CT_API bool ct_write(ct_run *run, const char *bytes, size_t length);
CT_API bool ct_write_value(ct_run *run, ct_value value);
static inline ct_value ct_written(void) {
    return ct_bare(CT_WRITTEN);
}
/* The first calls a macro or any other callable value. The second calls an intrinsic by its name.
 */
CT_API ct_value ct_call(ct_run *run, ct_value callee, const ct_arguments *arguments);
CT_API ct_value ct_call_intrinsic(ct_run *run, ct_intrinsic_kind kind, const char *name,
                                  const ct_arguments *arguments);

/* ---- Templates ---- */

typedef enum ct_stage {
    CT_PROMPT, /* output spells and commands are text, so that a prompt can teach them */
    CT_OUTPUT, /* they run */
} ct_stage;

/* Hooks let a binding take over some of a template's operations. With a hook set, the compiler
 * turns each such operation into a call of a filter, which the binding must define. The filter gets
 * the operands, and gives the result. Its name starts with `$`, so that no template can call it.
 *
 * With CT_HOOK_ACCESS or CT_HOOK_CONTEXT, a
 * template is not optimised. The other hooks change only the instructions that they name. */
typedef enum ct_hook {
    /* `$attribute(a, name)` and `$item(a, key)`; and `$value(a)` of each variable, container and
     * call. */
    CT_HOOK_ACCESS = 1,
    CT_HOOK_ARITHMETIC = 2, /* `$operator(a, sign, b?)` */
    CT_HOOK_PRINT = 4,      /* `$print(a)` */
    /* `$context(a, variables)` of what is called or filtered, with all that the template has set.
     */
    CT_HOOK_CONTEXT = 8,
    /* `$template(name, this_name)`, of what is included, imported or extended. */
    CT_HOOK_TEMPLATES = 16,
    /* `$callee(a, variables)`: as `$context`, but only of what is called and may come from the
     * data. */
    CT_HOOK_CALLEES = 32,
    CT_HOOK_MEMBERS = 64, /* `$attribute` and `$item`, without `$value` */
    /* `$locals(a, variables)` of what is called and may come from the data, where the loop or the
     * block around the call sets variables. `ct_running_context` has all the others. */
    CT_HOOK_LOCALS = 128,
    CT_HOOK_CALLS = 256, /* `$locals` of everything that is called */
    /* No filter: a loop's `else` runs unless a pass reached the end of the body, as in Jinja2. */
    CT_HOOK_LOOP_ELSE = 512,
    /* `$variable(a)` of a variable that may not be set yet, and `$import(module, name, template,
     * line)` for each name of a `from`. They let a binding supply its own undefined values. */
    CT_HOOK_VARIABLES = 1024,
    /* For the rules that Jinja2 has for a constant expression that is printed. Where they can
     * matter, `$tally(none)` is taken first. Then `$data(a)` gets each part that is not constant,
     * and `$used(a, kind, name)` the result of each "filter", "test", "operator" and "sign".
     * `$print_constant(tally, a, escapes)` takes the place of `$print`, and `$join_constants(tally,
     * a, b…)` that of `~`. Inside `{% autoescape variable %}`, `$print` also gets the template's
     * own text, from `$text(a)`. */
    CT_HOOK_PRINTED_CONSTANTS = 2048,
    CT_HOOK_OTHER_CONSTANTS = 4096, /* with that: `$join_constants` in any other expression too */
} ct_hook;

/* All zeros is the default, and NULL stands for that. The flags are Jinja2's. */
typedef struct ct_options {
    ct_dialect dialect;
    ct_stage stage;
    bool strict, trim_blocks, lstrip_blocks, keep_trailing_newline, autoescape;
    bool unoptimized; /* plain bytecode: no folding and no fused instructions */
    unsigned hooks;   /* ct_hook bits. An include has them only if its loader says so. */
    /* A template in a bundle is refused if it was compiled with other options than you ask for. An
     * option that is zero normally asks for nothing. `ct_read_options` notes here which options the
     * user gave, so that a zero among those counts too. */
    unsigned given;
    /* A program wrote the source for these very options, so those of a host do not apply to it. */
    bool generated;
} ct_options;

/* Other delimiters for the `jinja` dialect, as Jinja2's settings of these names. NULL is the usual
 * one. */
typedef struct ct_syntax {
    const char *block_start, *block_end, *variable_start, *variable_end, *comment_start,
        *comment_end;
    const char *line_statement, *line_comment; /* prefixes; by default there are none */
    const char *newline;                       /* what a template's own line breaks become */
} ct_syntax;

/* Call it before compiling. The strings must outlive the engine. False if one is empty, or if two
 * that open a tag are the same. */
CT_API bool ct_set_syntax_sized(ct_engine *engine, const ct_syntax *syntax, size_t size);
static inline bool ct_set_syntax(ct_engine *engine, const ct_syntax *syntax) {
    return ct_set_syntax_sized(engine, syntax, sizeof *syntax);
}
/* For an intrinsic: the options of the template that is running, with `autoescape` as it is there.
 */
CT_API const ct_options *ct_running_options(const ct_run *run);

/* Compiles a template; NULL on failure. The caller releases it. `name` is for errors. */
CT_API ct_template *ct_compile_sized(ct_run *run, const char *name, const char *source,
                                     size_t length, const ct_options *options, size_t size);
static inline ct_template *ct_compile(ct_run *run, const char *name, const char *source,
                                      size_t length, const ct_options *options) {
    return ct_compile_sized(run, name, source, length, options, sizeof *options);
}
/* Finds a template in the engine's bundle, or else its cache and loader; NULL on failure. The
 * caller releases it. Includes are found the same way, with the includer's options. A bundle's
 * template that was compiled with other options than are asked for is refused; NULL asks for none.
 */
CT_API ct_template *ct_get_template_sized(ct_run *run, const char *name, const ct_options *options,
                                          size_t size);
static inline ct_template *ct_get_template(ct_run *run, const char *name,
                                           const ct_options *options) {
    return ct_get_template_sized(run, name, options, sizeof *options);
}
CT_API void ct_template_release(ct_template *compiled);
/* The bytecode as a string for people to read. */
CT_API ct_value ct_disassemble(ct_run *run, const ct_template *compiled);

/* What a loader found. The texts must last until `ct_get_template` returns; `ct_allocate` will do.
 */
typedef struct ct_source {
    ct_text text;
    const char *label; /* the name for errors, such as a path; NULL for the name asked for */
    const ct_options *options; /* to compile it with; NULL for those asked for */
} ct_source;

/* Any thread that uses the engine may call these. */
typedef struct ct_loader {
    /* False if there is no such template, or after `ct_fail`. */
    bool (*load)(ct_run *run, void *data, const char *name, ct_source *source);
    /* A number that changes whenever the template does. NULL if templates never change. */
    uint64_t (*version)(ct_run *run, void *data, const char *name);
    void *data;
} ct_loader;

/* `loader` is copied; its `data` must outlive the engine's last run. */
CT_API void ct_set_loader_sized(ct_engine *engine, const ct_loader *loader, size_t size);
static inline void ct_set_loader(ct_engine *engine, const ct_loader *loader) {
    ct_set_loader_sized(engine, loader, sizeof *loader);
}

/* In the `agent` and `spell` dialects, a source that opens with this is encrypted. */
#define CT_ENCRYPTED_PREFIX "AIPOWER:"

/* Gives the clear source for what follows the prefix, in memory from `ct_allocate`; or NULL bytes,
 * after `ct_fail`. Any thread that uses the engine may call it. */
typedef ct_text ct_source_hook(ct_run *run, void *data, ct_text ciphertext);

/* `data` must outlive the engine's last run. */
CT_API void ct_set_source_hook(ct_engine *engine, ct_source_hook *hook, void *data);
/* If so, a bundle holds only its ciphertext, and errors, notices and listings leave its text out.
 */
CT_API bool ct_is_encrypted(const ct_template *compiled);

/* ---- Rendering ---- */

typedef enum ct_view {
    CT_TEXT,    /* for the model or the next node */
    CT_HISTORY, /* to be stored */
    CT_DISPLAY, /* for the user */
} ct_view;

/* Renders with the variables in `data`: a mapping, an object, or undefined for none. On failure
 * there is no output. */
CT_API bool ct_render(ct_run *run, const ct_template *compiled, ct_value data);
/* The same in two steps. When `ct_render_pending` has given true, you can read the output, and
 * nothing has taken effect yet. You must then call `ct_commit`. To drop the effects instead, call
 * `ct_fail` before `ct_commit`. */
CT_API bool ct_render_pending(ct_run *run, const ct_template *compiled, ct_value data);
CT_API bool ct_commit(ct_run *run);
/* One view of the last render, with a NUL after it. The run owns it, until its next render or
 * reset. */
CT_API ct_text ct_output(ct_run *run, ct_view view);
/* Renders, and passes the text to `sink` if all went well, and then commits. A false from `sink` is
 * a failure, and nothing is committed. */
CT_API bool ct_render_to(ct_run *run, const ct_template *compiled, ct_value data,
                         bool (*sink)(void *target, const char *bytes, size_t length),
                         void *target);
/* For an intrinsic: renders another template under the caller's limits, and gives its text. */
CT_API ct_value ct_render_value(ct_run *run, const ct_template *compiled, ct_value data);

/* ---- Bundles ---- */

/* Packs templates, each to be found by its entry in `names`. The run owns the bytes, which are
 * NULL on failure. The order given does not change them. */
CT_API ct_text ct_bundle_pack(ct_run *run, const char *const *names,
                              const ct_template *const *templates, size_t count);

/* Copies `length` bytes from `offset` of a bundle; false if it cannot. Any thread may call it. */
typedef bool ct_reader(void *data, uint64_t offset, void *target, size_t length);

/* Opens a bundle of `size` bytes; NULL on failure. Only its header and label are read now: each
 * template is read and verified on first use. `data` or `bytes` must outlive the bundle, which the
 * caller frees. `name` is for errors. */
CT_API ct_bundle *ct_bundle_open(ct_run *run, const char *name, ct_reader *read, void *data,
                                 uint64_t size);
CT_API ct_bundle *ct_bundle_open_bytes(ct_run *run, const char *name, const void *bytes,
                                       size_t size);
CT_API void ct_bundle_free(ct_bundle *bundle);
/* The names of its templates, as a sorted list. */
CT_API ct_value ct_bundle_names(ct_run *run, const ct_bundle *bundle);
/* Reads, verifies and links one template, without using the cache; NULL on failure. The caller
 * releases it. It does not need the bundle afterwards. */
CT_API ct_template *ct_bundle_load(ct_run *run, const ct_bundle *bundle, const char *name);
/* Makes `ct_get_template` and includes look in the bundle, which must outlive those calls. */
CT_API void ct_set_bundle(ct_engine *engine, const ct_bundle *bundle);

#ifdef __cplusplus
}
#endif

#endif
