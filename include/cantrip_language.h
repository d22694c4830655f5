/* For a binding whose language has objects of its own, as Python has.
 *
 * A keeper lets a run hold that language's objects for just as long as values point to them. A
 * language goes further: it decides what a template does with them. */
#ifndef CANTRIP_LANGUAGE_H
#define CANTRIP_LANGUAGE_H

#include "cantrip.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Keeping objects alive ---- */

/* One reference that a run holds. */
typedef struct ct_hold {
    const struct ct_hold *older;
    void *resource;
} ct_hold;

typedef struct ct_keeper {
    size_t size; /* of this struct */
    /* Lets go of the references from `newest` up to, but without, `kept`. */
    void (*release)(ct_run *run, const ct_hold *newest, const ct_hold *kept);
    /* What reads an iterator still needs a few values when it gives back the memory of the earlier
     * items. `park` saves one outside the run, or gives NULL if it cannot. `unpark` makes it a
     * value again, and is called once for each that was saved. */
    void *(*park)(ct_run *run, ct_value item);
    ct_value (*unpark)(ct_run *run, void *parked);
} ct_keeper;

/* The keeper must outlive the run. */
CT_API void ct_set_keeper(ct_run *run, ct_keeper *keeper);
/* Every callback needs this to find the binding's own state, so it is the run's first field. */
static inline ct_keeper *ct_keeper_of(const ct_run *run) {
    return *(ct_keeper *const *)(const void *)run;
}

/* Takes over a reference, and releases it when the values that are made now go: at the end of a
 * loop's pass, of a macro's call, or of the run. On failure the caller still owns it. */
CT_API bool ct_hold_resource(ct_run *run, void *resource);
/* The same, and an object of which it is the `self`. */
CT_API ct_value ct_held_object(ct_run *run, const ct_class *type, void *resource);
/* The same, and a string whose bytes it owns, on the terms of `ct_borrow`. */
CT_API ct_value ct_held_string(ct_run *run, void *resource, const char *bytes, size_t length,
                               bool ascii);
/* The newest reference that the run holds, for a garbage collector; NULL if there is none. */
CT_API const ct_hold *ct_newest_hold(const ct_run *run);

/* A run remembers its place in the last few strings that it indexed, unless they are ASCII. This
 * has a bit for each such bookmark that lies in the text. When the keeper releases the text's
 * owner, it must keep those bytes until another text has that bit, or the render ends. */
enum {
    CT_BOOKMARKS = 4
};
CT_API unsigned ct_bookmarks_in(const ct_run *run, ct_text text);

/* ---- Foreign objects ----
 *
 * The engine assumes nothing of an object whose protocol is CT_FOREIGN. Its class has `length`,
 * `entries`, `call`, `text`, `truth`, `scalar`, `contains`, `iterate` and `operate`, and each of
 * them may fail the run. `iterate` gives a CT_ITERATOR, and `scalar` may also give a tuple. Beside
 * the operators that ct_class lists, `operate` has "!=", "<=", ">" and ">=", and these:
 *
 *   slice    the object, a start, a stop and a step
 *   format   the object and a specification, as for Python's format()
 *   markup   the safe string that the object offers of itself, or else none
 *   escape   the same, or else its text
 *   json     the string, number, list or mapping that the object is in JSON
 *   lower    the string in lower case, as a key to sort by
 *   items    what the filter of that name goes through
 */

typedef enum ct_access {
    CT_ACCESS_MEMBER,    /* `a.b`: the attribute, or else the item */
    CT_ACCESS_SUBSCRIPT, /* `a[b]`: the item, or else the attribute */
    CT_ACCESS_ATTRIBUTE, /* the attribute alone */
    CT_ACCESS_ITEM,      /* the item alone, which must be there */
} ct_access;

/* What a template that includes another asks for. */
typedef enum ct_wanted {
    CT_ONE_TEMPLATE,
    CT_FIRST_TEMPLATE, /* one, or the first of a list that exists */
    CT_FIRST_TEMPLATE_OR_NONE,
} ct_wanted;

typedef struct ct_language {
    size_t size; /* of this struct */
    /* Reaches into a foreign object, and with `guards_access` into any value. `ct_undefined()`
     * means that there is no such member. */
    ct_value (*access)(ct_run *run, ct_value owner, ct_value key, ct_access how);
    /* The same for one of the engine's values, which has no such member, or a method that the
     * engine may not use. It gives `missing` unless the language knows better. For such a
     * method, `missing` has no text. */
    ct_value (*fall_back)(ct_run *run, ct_value owner, ct_value key, ct_access how,
                          ct_value missing);
    /* The value of a name that no variable has. It takes the place of the engine's globals. */
    ct_value (*global)(ct_run *run, ct_value name);
    /* What a template gets for an undefined value, such as an argument that was left out. */
    ct_value (*undefined)(ct_run *run, ct_value undefined);
    /* It takes the place of the engine's loader. The template must last for the render. */
    const ct_template *(*find_template)(ct_run *run, ct_value name, ct_wanted wanted);
    /* The hash of any key, foreign or not. A mapping that meets a foreign key goes by these hashes,
     * since that key may equal one of the engine's. */
    uint64_t (*hash)(ct_run *run, ct_value key);
    /* A shortcut past `hash`: the string or integer that a foreign key surely hashes and compares
     * as, or else `ct_undefined()`. */
    ct_value (*plain_key)(ct_run *run, ct_value key);

    bool is_strict;       /* as in ct_options, for every template */
    bool is_sandboxed;    /* the fields of `str.format` reach into values as a template does */
    bool guards_access;   /* for filters; a template also needs CT_HOOK_MEMBERS */
    bool forbids_changes; /* the methods that change a list or a mapping go to `fall_back` */
    /* `wordwrap` drops the space at the end of a full line even if the next word must be cut, as
     * newer releases of Python do. */
    bool trims_full_lines;
} ct_language;

/* With a language, the engine never changes a copy of a host's list or mapping: the methods that
 * would do so go to `fall_back`. Call this between renders. NULL is no language. */
CT_API void ct_set_language(ct_run *run, const ct_language *language);

/* The `self` of a foreign object; NULL for any other value. */
CT_API void *ct_foreign_self(ct_value value);
/* A mapping with these entries, which is quicker than putting them one by one. */
CT_API ct_value ct_map_with(ct_run *run, ct_entry *entries, size_t count);
/* Searches an iterable item by item, for a `contains` that knows only that the value is not among
 * the first few. Those can be skipped only in a sequence. */
CT_API bool ct_has_item_from(ct_run *run, ct_value iterable, size_t skipped, ct_value wanted);
/* The mapping whose `keys()`, `values()` or `items()` the value is; or else undefined. */
CT_API ct_value ct_viewed_mapping(ct_value value);
/* Whether the value gives its items only once, as the result of a lazy filter does. */
CT_API bool ct_is_iterator(ct_value value);
/* The next item of such a value, or CT_DONE. */
CT_API ct_value ct_next_item(ct_run *run, ct_value iterator);
/* An attribute of one of the engine's objects, such as a loop, whatever `guards_access` says.
 * `ct_undefined()` if it has none. */
CT_API ct_value ct_own_attribute(ct_run *run, ct_value owner, ct_value name);

/* From now on the template sees `object`, a host's, wherever it reads its own list or mapping. This
 * is for one that the language has been given, and has changed or kept. */
CT_API bool ct_replace_container(ct_run *run, ct_value container, ct_value object);
/* What stands in for a list or a mapping; the value itself if nothing does. */
CT_API ct_value ct_current_container(ct_run *run, ct_value value);

typedef enum ct_undefined_kind {
    CT_UNDEFINED_NAME,      /* its text is the name that is missing */
    CT_UNDEFINED_REASON,    /* its text is a message */
    CT_UNDEFINED_LENIENT,   /* the same, and strict mode lets it pass */
    CT_UNDEFINED_PARAMETER, /* its text is the name of a macro's parameter that got no argument */
} ct_undefined_kind;

CT_API ct_undefined_kind ct_undefined_kind_of(ct_value undefined);
/* The undefined value for a variable that is missing. */
CT_API ct_value ct_undefined_name(ct_value name);
/* Restarts the numbers that `random` and `lipsum` draw. */
CT_API void ct_seed_random(ct_run *run, uint64_t seed);

/* ---- Calling back into a render ---- */

/* The variables of the running template, for a function that asks for them. Each of the three is a
 * mapping or undefined, and hides those before it. */
typedef struct ct_context {
    const ct_template *running;  /* whose code this is; NULL if none is running */
    const ct_template *rendered; /* the one that was asked for, which may extend `running` */
    ct_value data;
    ct_value given;    /* by the template that included this one */
    ct_value assigned; /* at the top level, so far */
} ct_context;

/* It needs a language. */
CT_API ct_context ct_running_context(const ct_run *run);

/* Runs a template's top level, and gives the object that `import` would. Unless that fails, the
 * render stays open, so that `ct_reenter` can call the macros. `ct_commit` ends it. */
CT_API ct_value ct_open_module(ct_run *run, const ct_template *compiled, ct_value data);
/* Calls `work` for the host, in a render that is open. Afterwards its output is dropped, and so are
 * its values, unless it called `ct_keep`. In an idle module, it has the whole limit on steps. */
CT_API void ct_reenter(ct_run *run, void (*work)(ct_run *run, void *data), void *data);

#ifdef __cplusplus
}
#endif

#endif
