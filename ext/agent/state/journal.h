/* The journal: what the latest commits changed in a conversation, so that it can be taken back.
 *
 * `$undo` has an entry for each such commit, as JSON text under its number, and the `range` of
 * those numbers. Stores keep entries, so later releases must go on reading this form:
 *
 *   kind      of the run, such as "reply"
 *   turn      true if the run started a turn
 *   changes   in order. Each has a path of keys, under the name of what happened there:
 *             `made`, a list or a mapping was made, to hold the changes that follow;
 *             `set`, a key was set or removed; `in`, a list gained an item, or one was replaced.
 *             `is` has the fingerprint of the new value. `was` has the old one, if there was one,
 *             and `views` its views. `early` marks an item that was not added at the list's end.
 *             `mirrored` says for how many keys of the path there was a mirror of views before.
 *             `answers` has, for a tool's message, the fingerprint of the message with its call.
 *   kept      pairs [what, name] for all that the run did and that cannot be taken back
 *
 * An item is found again by its fingerprint, so it does not matter if it has moved since. */
#ifndef CT_AGENT_STATE_JOURNAL_H
#define CT_AGENT_STATE_JOURNAL_H

#include "ext/agent/state/draft.h"

typedef struct Journal {
    int64_t first, next; /* its entries have the numbers from `first` to below `next` */
    int64_t turn;        /* the number of the entry that started the latest turn; -1 if none did */
} Journal;

/* Adds an entry for what the draft has changed, and drops the oldest. */
void ct_add_to_journal(ct_run *run, Draft *draft);

Journal ct_read_journal(ct_run *run, const Draft *draft);
void ct_write_journal(ct_run *run, Draft *draft, Journal journal);
/* Undefined for an entry that was taken back. */
ct_value ct_read_journal_entry(ct_run *run, const Draft *draft, int64_t number);
void ct_remove_journal_entry(ct_run *run, Draft *draft, int64_t number);

#endif
