/* A prompt that teaches a model to write prompts spells `<bset:…>` as `<llmbset:…>`, so that the
 * spell does not run in that prompt or in the reply. Saving removes the prefix. */
#include "ext/host/files/spells.h"

#define PREFIX "llm"
enum {
    PREFIX_LENGTH = sizeof PREFIX - 1,
    LONGEST_SPELL_NAME = 64
};

typedef struct Names {
    ct_run *run;
    ct_value known; /* a mapping used as a set */
} Names;

/* The spell name at `start`. For a name such as `get:task.*`, only the part through the colon. */
static ct_text leading_name(const char *start, size_t length) {
    size_t size = 0;
    while (size < length && size < LONGEST_SPELL_NAME && (unsigned char)start[size] > ' ' &&
           !strchr("<>/*", start[size]))
        if (start[size++] == ':')
            break;
    return (ct_text){start, size};
}

static void add_name(const Names *names, const char *name) {
    ct_text leading = name ? leading_name(name, strlen(name)) : (ct_text){0};
    if (leading.length)
        ct_put(names->run, names->known, ct_borrow_text(leading), ct_none());
}

static void add_row(void *names, const ct_intrinsic *row) {
    if (row->kind == CT_SPELL && row->shape != CT_PLACEHOLDER) {
        add_name(names, row->name);
        add_name(names, row->closer);
    }
}

static bool is_spell(ct_run *run, ct_text name) {
    static const char key;
    ct_value *known = ct_slot(run, &key, sizeof *known);
    if (known && !ct_is_mapping(*known)) {
        Names names = {run, ct_map(run)};
        ct_each_intrinsic(ct_engine_of(run), CT_DIALECT_AGENT, add_row, &names);
        *known = ct_has_failed(run) ? ct_undefined() : names.known;
        ct_keep(run);
    }
    return known && name.length < LONGEST_SPELL_NAME && ct_spend(run, LONGEST_SPELL_NAME) &&
           ct_type_of(ct_item(run, *known, ct_borrow_text(name))) == CT_NONE;
}

static bool follows_tag_start(const char *start, const char *at) {
    at -= at > start && at[-1] == '/';
    return at > start && at[-1] == '<';
}

ct_text ct_restore_prefixes(ct_run *run, ct_text text) {
    if (!contains_text(text, ct_ctext(PREFIX)))
        return text;
    const char *copied = text.bytes, *end = text.bytes + text.length;
    char *restored = ct_spend(run, text.length / 4) ? ct_allocate(run, text.length) : NULL;
    char *top = restored;
    for (const char *at = copied;
         restored && (at = memmem(at, (size_t)(end - at), PREFIX, PREFIX_LENGTH));) {
        const char *prefix = at;
        at += PREFIX_LENGTH;
        if (follows_tag_start(text.bytes, prefix) &&
            is_spell(run, leading_name(at, (size_t)(end - at)))) {
            top = mempcpy(top, copied, (size_t)(prefix - copied));
            copied = at;
        }
    }
    if (!restored || ct_has_failed(run))
        return (ct_text){0};
    top = mempcpy(top, copied, (size_t)(end - copied));
    return (ct_text){restored, (size_t)(top - restored)};
}
