/* Commands and spells that another program serves. */
#include <stdlib.h>
#include <string.h>

#include "ext/host/process.h"
#include "ext/host/services/services.h"

enum {
    COMMAND,
    SPELL,
    ROW_COUNT
};

/* The words, and then the strings, follow it in one block. */
struct ct_handler {
    ct_intrinsic rows[ROW_COUNT];
    const char *title;
    const char *words[];
};

static ct_value optional_text(ct_run *run, const char *text) {
    return text ? ct_cstring(run, text) : ct_none();
}

static ct_value call_program(ct_run *run, const ct_handler *handler, ct_value args) {
    if (!ct_may_start(run))
        return ct_has_failed(run) ? ct_nothing(run) : ct_undefined();
    ct_value call = ct_map(run), user = ct_get(run, ct_state(run), "user");
    ct_set(run, call, "name", ct_cstring(run, handler->rows[COMMAND].name));
    ct_set(run, call, "args", args);
    ct_set(run, call, "conversation", optional_text(run, ct_run_setup(run)->conversation));
    ct_set(run, call, "node", ct_current_node(run));
    ct_set(run, call, "user", ct_is_mapping(user) ? user : ct_none());
    ct_set(run, call, "run_id", optional_text(run, ct_run_setup(run)->run_id));
    ct_value json = ct_to_json(run, call);
    ct_process process = {.words = handler->words,
                          .title = handler->title,
                          .input = ct_text_of(ct_format(run, "%.*s\n", CT_STRING_ARGS(json)))};
    ct_outcome outcome;
    if (!ct_run_process(run, &process, &outcome))
        return ct_nothing(run);
    if (outcome.status != 0)
        return ct_fail_process(run, &process, &outcome);
    if (strspn(outcome.output.bytes, " \t\r\n") == outcome.output.length)
        return ct_none();
    return ct_parse_foreign_json(run, outcome.output, "the handler's output");
}

static ct_value serve_command(ct_run *run, const ct_value *args) {
    return call_program(run, ct_intrinsic_data(run), args[0]);
}

/* The arguments that were given, under the names that the row's `parameters` have for them. */
static ct_value name_arguments(ct_run *run, const char *parameters, const ct_value *args) {
    ct_value named = ct_map(run);
    for (const char *at = parameters ? parameters : ""; *(at += strspn(at, ", /")); args++) {
        ct_entries more = strncmp(at, "**", 2) == 0 ? ct_entries_of(run, *args) : (ct_entries){0};
        size_t length = strcspn(at, "=?, ");
        for (size_t i = 0; i < more.count; i++)
            ct_put(run, named, more.values[i].key, more.values[i].value);
        if (*at != '*' && ct_type_of(*args) != CT_UNDEFINED)
            ct_put(run, named, ct_string(run, at, length), *args);
        at += length;
        if (strncmp(at, "='", 2) == 0)
            at += 2 + strcspn(at + 2, "'");
        at += strcspn(at, ",");
    }
    return named;
}

static ct_value serve_spell(ct_run *run, const ct_value *args) {
    const ct_handler *handler = ct_intrinsic_data(run);
    ct_value result =
        call_program(run, handler, name_arguments(run, handler->rows[SPELL].parameters, args));
    if (ct_has_failed(run) || ct_type_of(result) <= CT_NONE)
        return ct_nothing(run);
    return ct_type_of(result) == CT_STRING ? result : ct_to_json(run, result);
}

/* ---- Setting one up ---- */

typedef struct Namesakes {
    const char *name;
    const ct_intrinsic *command, *spell;
} Namesakes;

static void note_namesake(void *data, const ct_intrinsic *row) {
    Namesakes *found = data;
    if ((row->kind == CT_COMMAND || row->kind == CT_SPELL) && strcmp(row->name, found->name) == 0)
        *(row->kind == CT_COMMAND ? &found->command : &found->spell) = row;
}

static ct_handler *new_handler(const char *name, const char *const *words) {
    static const char title[] = "the handler of ";
    size_t count = 0, size = sizeof title + strlen(name);
    while (words[count])
        size += strlen(words[count++]) + 1;
    ct_handler *handler = calloc(1, sizeof *handler + (count + 1) * sizeof *words + size);
    if (!handler)
        return NULL;
    char *top = (char *)(handler->words + count + 1);
    for (size_t i = 0; i < count; i++) {
        handler->words[i] = top;
        top = stpcpy(top, words[i]) + 1;
    }
    handler->title = top;
    top = stpcpy(top, title);
    stpcpy(top, name);
    handler->rows[COMMAND] = (ct_intrinsic){
        ROW(CT_COMMAND, top, "**args", serve_command, "A program of the host's serves it."),
        .traits = CT_IRREVERSIBLE, .data = handler};
    return handler;
}

static void shape_spell(ct_handler *handler, const ct_intrinsic *replaced) {
    handler->rows[SPELL] =
        replaced ? *replaced
                 : (ct_intrinsic){ROW(CT_SPELL, handler->rows[COMMAND].name, "body?, **attributes",
                                      NULL, handler->rows[COMMAND].summary),
                                  .where = CT_AT_OUTPUT};
    handler->rows[SPELL].function = serve_spell;
    handler->rows[SPELL].data = handler;
    handler->rows[SPELL].traits =
        (handler->rows[SPELL].traits & ~(unsigned)CT_KEEPS_VIEWS) | CT_IRREVERSIBLE;
}

ct_handler *ct_handler_define(ct_run *run, ct_engine *engine, const char *name,
                              const char *const *words) {
    Namesakes found = {.name = name};
    ct_each_intrinsic(engine, CT_DIALECT_AGENT, note_namesake, &found);
    if (!*name || !words[0] || (!found.spell && name[strcspn(name, " \t<>(){}|*\"'/")]) ||
        (found.spell && found.spell->shape == CT_SYNTAX)) {
        ct_fail_as(run, CT_ERROR_DATA,
                   "'%s' cannot have a handler, which takes a program and the bare name of a "
                   "command or a tag",
                   name);
        return NULL;
    }
    ct_handler *handler = new_handler(name, words);
    if (handler) {
        handler->rows[COMMAND].grants = found.command ? found.command->grants : 0;
        shape_spell(handler, found.spell);
        /* One call defines both rows or neither. A built-in command's name stays text as a tag. */
        if (ct_define(engine, handler->rows, found.spell || !found.command ? ROW_COUNT : 1))
            return handler;
    }
    free(handler);
    ct_fail_as(run, CT_ERROR_MEMORY, "out of memory");
    return NULL;
}

void ct_handler_free(ct_handler *handler) {
    free(handler);
}
