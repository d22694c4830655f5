/* What `sys`, `role`, references, spells and commands share: all read one state. */
#ifndef CT_AGENT_ROWS_H
#define CT_AGENT_ROWS_H

#include <time.h>

#include "ext/agent/effects.h"
#include "runtime/access.h"
#include "stdlib/library.h"

#define AGENT_DIALECTS (IN_DIALECT(CT_DIALECT_AGENT) | IN_DIALECT(CT_DIALECT_SPELL))
/* A row for the dialects that have `sys` and `role`. */
#define AGENT_ROW(...) ROW(__VA_ARGS__), .dialects = AGENT_DIALECTS
/* A function that only compiled code calls. It answers for the views of its result. */
#define INTERNAL_ROW(...) \
    ROW(CT_FUNCTION, __VA_ARGS__), .form = CT_FORM_INTERNAL, .traits = CT_KEEPS_VIEWS
/* As LITERAL, for text that is not ASCII. */
#define WIDE_LITERAL(text) make_string("" text, sizeof(text) - 1, 0)

/* One part of the state, such as "task"; undefined if it has none. */
static inline ct_value state_part(ct_run *run, const char *key) {
    return ct_state_part(run, make_string(key, strlen(key), STRING_ASCII));
}

/* The same for a row that has no meaning without it. */
static inline ct_value needed_part(ct_run *run, const char *key) {
    ct_value part = state_part(run, key);
    return is_undefined(part) && setup_of(run)->is_stateless
               ? ct_missing(run, "this needs the state's '%s', and the render has no state", key)
               : part;
}

/* Where a list is wanted, one value stands for a list of it. */
static inline ct_items one_or_many(ct_run *run, const ct_value *value) {
    return ct_is_list(*value) ? ct_items_of(run, *value) : (ct_items){value, 1};
}

/* ---- names/nodes.c ---- */

/* What the state holds for a node; undefined if it does not list it. */
ct_value ct_find_node(ct_run *run, ct_value name);
/* The length of one of a node's lists or mappings, such as "outputs"; 0 if it has none. */
int64_t ct_node_count(ct_run *run, ct_value node, const char *part);
/* The last item of one of a node's lists; undefined if there is none. */
ct_value ct_node_latest(ct_run *run, ct_value node, const char *part);
/* A node's latest output; undefined if there is none. */
ct_value ct_node_output(ct_run *run, ct_value node);
/* `ct_missing`, for a node that the state does not list. */
ct_value ct_missing_node(ct_run *run, ct_value name);
/* The same for any name that a mapping lacks; `what` is such as "task variable". */
ct_value ct_missing_key(ct_run *run, ct_value mapping, ct_value name, const char *what);
/* "; did you mean …?" if one of the mapping's keys is close to `name`, or else "". */
ct_value ct_key_hint(ct_run *run, ct_value mapping, ct_value name);
/* Fails the run if the current node has `next`, and `name` is not in it. */
bool ct_check_successor(ct_run *run, ct_value name);
/* After that check, adds `name` to this run's choice of `next`, and the message, unless it is
 * undefined, to that node's inputs. */
bool ct_hand_over(ct_run *run, ct_value name, ct_value message);

/* ---- names/scope.c ---- */

/* An object whose attributes are the rows that start with `prefix`, such as "sys.". */
ct_value ct_dotted_scope(ct_run *run, ct_value prefix);
/* The value of the function or global named `prefix` + `name`; undefined if there is none. */
ct_value ct_scope_row(ct_run *run, ct_value prefix, ct_value name);
/* A mapping of variables, where `.items` is the variable if there is one of that name. Anything
 * but a mapping stands for an empty one. `prefix`, unless empty, adds the rows of that scope. */
ct_value ct_variables(ct_run *run, ct_value mapping, ct_value prefix);

/* ---- names/system.c ---- */

/* The run's clock, in local time. */
bool ct_local_time(ct_run *run, struct tm *local);
/* Such a time as `2026-08-04 14:30:25`. */
ct_value ct_date_time(ct_run *run, const struct tm *local);

#endif
