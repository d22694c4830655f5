/* What people write from the habits of other languages, and what Jinja has in its place. */
#ifndef CT_RUNTIME_HABITS_H
#define CT_RUNTIME_HABITS_H

#include "runtime/error.h"

/* Where the unknown word or sign stands. */
typedef enum HabitKind {
    HABIT_SIGN,     /* in an expression: `a && b` */
    HABIT_TAG,      /* `{% end %}` */
    HABIT_FILTER,   /* `x | json` */
    HABIT_FUNCTION, /* `len(x)` */
    HABIT_MEMBER,   /* `x.length`, or `x.push(y)` */
} HabitKind;

/* If the suggestion's wanted name is such a habit, this replaces whatever was found by spelling. */
void ct_suggest_for_habit(Suggestion *suggestion, HabitKind kind);
/* Adds advice to the failure, if this text starts with a sign that Jinja lacks. */
void ct_advise_on_sign(ct_run *run, const char *text);

#endif
