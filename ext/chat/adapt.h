/* Giving a template a request in the shapes that it can print. What it can print as it came is not
 * changed, or even copied. */
#ifndef CT_CHAT_ADAPT_H
#define CT_CHAT_ADAPT_H

#include "runtime/access.h"

/* As bits. */
typedef enum Role {
    ROLE_SYSTEM = 1 << 0,
    ROLE_USER = 1 << 1,
    ROLE_ASSISTANT = 1 << 2,
    ROLE_TOOL = 1 << 3,
    ROLE_DEVELOPER = 1 << 4,
    ROLE_OTHER = 1 << 5,
} Role;

/* Where a message may have its reasoning, as bits. */
enum {
    UNDER_REASONING_CONTENT = 1 << 0,
    UNDER_REASONING = 1 << 1,
    UNDER_THINKING = 1 << 2,
    IN_A_PART = 1 << 3,
};

/* What the probes showed that a template prints, as bits. */
enum {
    KEEPS_FIRST_SYSTEM = 1 << 0,
    KEEPS_LATER_SYSTEM = 1 << 1,
    KEEPS_USER = 1 << 2,
    KEEPS_ASSISTANT = 1 << 3,
    KEEPS_TOOL = 1 << 4,
    KEEPS_CALLS = 1 << 5,
    KEEPS_CONTENT_BESIDE_CALLS = 1 << 6,
    KEEPS_CALLS_BESIDE_CONTENT = 1 << 7,
    KEEPS_UNKNOWN_ROLES = 1 << 8, /* which no probe can show */
};

/* The `can` of a description, in a form that is quick to ask. docs/parsing.md has the meanings. */
typedef struct Abilities {
    unsigned strings, parts, single_part; /* roles */
    unsigned reasoning_keys, keeps;
    ct_value pictures; /* a part's type, or false */
    bool developer, developer_with_tools, mapping_arguments, text_arguments, null_content,
        empty_content;
    bool full_answers, undescribed_tools, null_tools;
} Abilities;

Abilities ct_read_abilities(ct_run *run, ct_value can);
/* The key under which the template reads reasoning; undefined if there is none. */
ct_value ct_reasoning_key(const Abilities *can);
Role ct_role_of(ct_value role);

/* The messages for a template, one for each that was given. It fails, and names the message, if one
 * cannot be adapted. `*needs` gets the KEEPS_ bits of what they hold. */
ct_value ct_adapt_messages(ct_run *run, const Abilities *can, ct_value messages, bool has_tools,
                           unsigned *needs);
/* The list of tools, with an empty description for each that has none. */
ct_value ct_adapt_tools(ct_run *run, ct_value tools);

/* A copy of a list or a mapping, with one item replaced. */
ct_value ct_with_item(ct_run *run, ct_value container, ct_value key, ct_value value);

/* ---- parts.c ---- */

/* A message while it is adapted. */
typedef struct Adaptation {
    const Abilities *can;
    bool takes_developer;
    size_t number; /* from 1, for errors */
    Role role;
    ct_value content;
    ct_value reasoning; /* that is not where the template reads it; or else undefined */
} Adaptation;

/* Changes `content` to a string or to parts, whichever the template takes for the role. It moves
 * reasoning out of the parts, or into them. */
void ct_adapt_content(ct_run *run, Adaptation *message);
/* Two texts as one. A line break parts them, unless they have white space there already. */
ct_value ct_join_apart(ct_run *run, ct_value first, ct_value second);

#endif
