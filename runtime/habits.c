#include "runtime/habits.h"

typedef struct Habit {
    HabitKind kind;
    const char *spellings; /* with a space after each */
    const char *name;      /* that can simply take its place, or else NULL */
    const char *advice;
} Habit;

static const Habit habits[] = {
    {HABIT_SIGN, "&& & ", .advice = "write 'and'"},
    {HABIT_SIGN, "|| ", .advice = "write 'or'"},
    {HABIT_SIGN, "=== ", .advice = "write '=='"},
    {HABIT_SIGN, "!== <> ", .advice = "write '!='"},
    {HABIT_SIGN, "! ", .advice = "write 'not'"},
    {HABIT_SIGN, "?? ?. ", .advice = "for a value that may be missing, write 'x | default(y)'"},
    {HABIT_SIGN, "? ", .advice = "to choose between two values, write 'a if condition else b'"},
    {HABIT_SIGN, "+= -= ++ ", .advice = "write it out, as in {% set n = n + 1 %}"},

    {HABIT_TAG, "elseif elsif ", .name = "elif"},
    {HABIT_TAG, "foreach each ", .name = "for"},
    {HABIT_TAG, "assign let var ", .name = "set"},
    {HABIT_TAG, "unless ", .advice = "write {% if not condition %}"},
    {HABIT_TAG, "end done ",
     .advice = "name the block that ends, as in {% endif %} or {% endfor %}"},

    {HABIT_FILTER, "json to_json json_encode jsonify dump dumps ", .name = "tojson"},
    {HABIT_FILTER, "len size ", .name = "length"},
    {HABIT_FILTER, "strip ", .name = "trim"},
    {HABIT_FILTER, "upcase uppercase ", .name = "upper"},
    {HABIT_FILTER, "downcase lowercase ", .name = "lower"},
    {HABIT_FILTER, "str ", .name = "string"},
    {HABIT_FILTER, "raw ", .name = "safe"},
    {HABIT_FILTER, "split ", .advice = "it is a method, as in x.split(',')"},

    {HABIT_FUNCTION, "len length ", .advice = "write 'x | length'"},
    {HABIT_FUNCTION, "str ", .advice = "write 'x | string'"},
    {HABIT_FUNCTION, "sorted ", .advice = "write 'x | sort'"},
    {HABIT_FUNCTION, "reversed ", .advice = "write 'x | reverse'"},
    {HABIT_FUNCTION, "abs float int list max min round sum ",
     .advice = "it is a filter, which follows its value and a '|'"},
    {HABIT_FUNCTION, "enumerate ", .advice = "inside a loop, 'loop.index0' counts the items"},
    {HABIT_FUNCTION, "isinstance type ", .advice = "use a test, as in 'x is string'"},

    {HABIT_MEMBER, "length len size ", .advice = "write 'x | length'"},
    {HABIT_MEMBER, "includes contains ", .advice = "write 'y in x'"},
    {HABIT_MEMBER, "push ", .name = "append"},
    {HABIT_MEMBER, "trim ", .name = "strip"},
    {HABIT_MEMBER, "toUpperCase ", .name = "upper"},
    {HABIT_MEMBER, "toLowerCase ", .name = "lower"},
};

/* A word must be all of the text, and a sign only its start. NULL if there is no such habit. */
static const Habit *find_habit(HabitKind kind, ct_value text) {
    for (const Habit *habit = habits; habit < habits + COUNT_OF(habits); habit++) {
        for (const char *at = habit->spellings; habit->kind == kind && *at;) {
            size_t size = strcspn(at, " ");
            bool fits = kind == HABIT_SIGN ? size <= size_of(text) : size == size_of(text);
            if (fits && memcmp(at, text.as.bytes, size) == 0)
                return habit;
            at += size + 1;
        }
    }
    return NULL;
}

void ct_suggest_for_habit(Suggestion *suggestion, HabitKind kind) {
    const Habit *habit = find_habit(kind, suggestion->wanted);
    if (!habit)
        return;
    suggestion->advice = habit->advice;
    suggestion->best = ct_undefined();
    if (habit->name) {
        suggestion->best = make_string(habit->name, strlen(habit->name), 0);
        suggestion->distance = 1;
    }
}

void ct_advise_on_sign(ct_run *run, const char *text) {
    const size_t longest_sign = 3;
    const Habit *habit = find_habit(HABIT_SIGN, make_string(text, strnlen(text, longest_sign), 0));
    if (habit)
        ct_error_append(run, "; %s", habit->advice);
}
