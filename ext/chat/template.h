/* A model's chat templates, and a request to apply one. */
#ifndef CT_CHAT_TEMPLATE_H
#define CT_CHAT_TEMPLATE_H

#include "cantrip_chat.h"
#include "ext/chat/adapt.h"
#include "ext/chat/runs.h"
#include "runtime/access.h"

enum {
    ID_FILTER_SIZE = 1 << 14 /* in bits */
};

/* How some texts start. */
typedef struct Starts {
    ct_items characters;  /* the first of each text */
    char bytes[256];      /* the first bytes of those, as a C string */
    bool is_start[256];   /* the same, by the byte */
    bool are_never_inert; /* no string with STRING_JSON_INERT has one of them */
} Starts;

void ct_find_starts(ct_run *run, ct_items texts, Starts *starts);

/* What is worked out about a template on first use. */
typedef struct Study {
    ct_run *keeper; /* owns the rest */
    ct_value description;
    Abilities can;
    ct_value turn_tokens, stops;  /* lists, with the model's own eos_token in them */
    Starts turn_starts;           /* of `turn_tokens` */
    ct_value control_tokens;      /* each record of `added_tokens` that is one, by its text */
    bool starts_control[256];     /* the first bytes of those */
    bool ends_control[256];       /* and their last */
    VECTOR(size_t) control_sizes; /* their different sizes, longest first */
    ct_value control_texts;       /* their texts, by their ids */
    uint8_t id_filter[ID_FILTER_SIZE / 8];
} Study;

/* A quick test that is true for the id of every control token, and false for most other ids. */
static inline bool may_be_control(const Study *study, uint32_t id) {
    uint32_t bit = id % ID_FILTER_SIZE;
    return study->id_filter[bit / 8] & 1 << bit % 8;
}

/* One of a model's named templates. */
typedef struct Variant {
    ct_value name, source;
    ct_template *compiled; /* NULL if it does not compile */
    _Atomic(Study *) study;
} Variant;

struct ct_chat {
    ct_run *keeper; /* owns the values */
    ct_value config;
    ct_value tokens; /* the special tokens, which are variables of the template */
    bool knows_ids;  /* whether the configuration lists added tokens with their ids */
    char *name;
    size_t count;
    Variant variants[];
};

typedef struct Request {
    const ct_chat *chat;
    const Variant *variant;
    const Study *study;
    ct_value arguments; /* the caller's own, which a request cannot set */
    ct_value variables;
    ct_value given, messages; /* as they came, and as the template gets them, one for one */
    unsigned needs;           /* the KEEPS_ bits of what those hold */
    bool continues;
} Request;

/* ---- config.c ---- */

/* Whether a key is that of a special token, as `eos_token` is. */
bool ct_names_token(ct_value key);

/* ---- tokens/controls.c ---- */

/* Fills in the study's fields about control tokens. Its `turn_tokens` must be set. */
void ct_find_control_tokens(ct_run *run, Study *study, const ct_chat *chat);

/* ---- template.c ---- */

/* The variant that these variables ask for; NULL on failure. */
const Variant *ct_choose_variant(ct_run *run, const ct_chat *chat, ct_value variables);
/* NULL on failure. Any thread may call it. */
const Study *ct_study(ct_run *run, const ct_chat *chat, const Variant *variant);
/* The description, with what the caller's `reply_format` says in place of what was derived. */
ct_value ct_description_for(ct_run *run, const Request *request);

/* ---- conversation.c ---- */

/* The variables of a template: a request's keys, with the caller's arguments on top. */
ct_value ct_gather_variables(ct_run *run, const ct_chat *chat, ct_value conversation,
                             ct_value arguments);
bool ct_open_request(ct_run *run, const ct_chat *chat, ct_value conversation, ct_value arguments,
                     Request *request);
/* The text for these messages, which lasts until the run's next render. `with_marks` is for
 * `ct_read_result`, where the model's own special tokens then count as the template's text. */
ct_value ct_render_request(ct_run *run, const Request *request, ct_value messages, bool with_marks);

/* ---- losses.c ---- */

/* Fails the run if the template would leave out one of the messages that were `kept`. For what it
 * leaves out of an answer with calls, this adds a notice to a list. It may render. */
void ct_check_losses(ct_run *run, const Request *request, ct_value kept, ct_value events);

static inline void put_all(ct_run *run, ct_value target, ct_value source) {
    ct_entries entries = ct_is_mapping(source) ? ct_entries_of(run, source) : (ct_entries){0};
    for (size_t i = 0; i < entries.count; i++)
        ct_put(run, target, entries.values[i].key, entries.values[i].value);
}

#endif
