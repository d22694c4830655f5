#include "ext/host/services/services.h"
#include "ext/host/files/markup.h"

#include <string.h>

bool ct_may_start(ct_run *run) {
    return !ct_has_failed(run) && !ct_run_setup(run)->dry_run && ct_count_program(run);
}

ct_value ct_nothing(ct_run *run) {
    return ct_has_failed(run) ? ct_bare(CT_FAILED) : ct_borrow("", 0, true);
}

ct_value ct_parse_foreign_json(ct_run *run, ct_text json, const char *title) {
    ct_value value = ct_parse_json(run, title, json.bytes, json.length);
    if (!ct_failed(value) || ct_last_error(run)->kind != CT_ERROR_DATA)
        return value;
    /* The error then has the spell's place, and not one in the JSON. */
    ct_recover(run);
    return ct_fail(run, "%s is not valid JSON: %s", title, ct_last_error(run)->message);
}

static int folded(char letter) {
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

bool ct_is_word(ct_value value, const char *word) {
    ct_text text = ct_text_of(value);
    bool same = ct_type_of(value) == CT_STRING && text.length == strlen(word);
    for (size_t i = 0; same && i < text.length; i++)
        same = folded(text.bytes[i]) == folded(word[i]);
    return same;
}

static ct_value gen_pcb_layout(ct_run *run, const ct_value *args) {
    return ct_fail_setting(run, CT_ERROR_RUNTIME, "handler",
                           "no program here lays out circuit boards; the host can serve "
                           "gen_pcb_layout with {setting}");
}

#define ANYWHERE (CT_IN_TEMPLATES | CT_AT_OUTPUT)

static const ct_intrinsic rows[] = {
    {ROW(CT_SPELL, "run", "lang, body", ct_spell_run,
         "Runs Python code in a sandbox, and gives what it prints."),
     .number = "8.1", .where = ANYWHERE, .grants = CT_ALLOW_EXEC,
     .traits = CT_IRREVERSIBLE | CT_CODE_BODY | CT_EVERYDAY},
    {ROW(CT_SPELL, "set_by_code", "var, body", ct_spell_set_by_code,
         "Runs Python code in a sandbox, and puts its `result` in a variable."),
     .number = "6.6", .where = ANYWHERE, .grants = CT_ALLOW_EXEC,
     .traits = CT_IRREVERSIBLE | CT_CODE_BODY},
    {ROW(CT_SPELL, "picture", "body", ct_spell_picture,
         "Draws HTML as a PNG, saves that, and gives its Markdown image."),
     .number = "11.4", .where = CT_AT_OUTPUT, .grants = CT_ALLOW_EXEC | CT_ALLOW_WRITE,
     .traits = CT_IRREVERSIBLE | CT_EXACT_BODY | CT_EVERYDAY, .accepts = ct_is_picture_source},
    {ROW(CT_SPELL, "web_search", "body, freshness?, count?", ct_spell_web_search,
         "Searches the web with Bocha, and gives the hits as a JSON list."),
     .number = "12.2", .where = ANYWHERE, .grants = CT_ALLOW_NET,
     .traits = CT_IRREVERSIBLE | CT_NAME_BODY},
    {ROW(CT_SPELL, "call_agent", "id, body", ct_spell_call_agent,
         "Asks another agent a question, and gives its answer."),
     .number = "14.1", .where = CT_AT_OUTPUT, .grants = CT_ALLOW_NET,
     .traits = CT_IRREVERSIBLE | CT_NAME_BODY},
    {ROW(CT_SPELL, "copyagent", "id, name?, privacy?, desc?", ct_spell_copy_agent,
         "Adds a copy of an agent, owned by this user, and gives its id."),
     .number = "14.2", .where = CT_AT_OUTPUT, .grants = CT_ALLOW_AGENTS},
    {ROW(CT_SPELL, "create_agent", "body", ct_spell_create_agent,
         "Adds the agent that a JSON object describes, and gives its id."),
     .number = "14.3", .where = CT_AT_OUTPUT, .grants = CT_ALLOW_AGENTS, .traits = CT_EXACT_BODY,
     .closer = "creat_agent"},
    {ROW(CT_SPELL, "creat_agent", "body", ct_spell_create_agent,
         "Another spelling of `create_agent`."),
     .number = "14.3", .where = CT_AT_OUTPUT, .grants = CT_ALLOW_AGENTS, .traits = CT_EXACT_BODY,
     .closer = "create_agent"},
    {ROW(CT_SPELL, "gen_pcb_layout", "body", gen_pcb_layout,
         "Passes its body to the host's handler of this name."),
     .number = "22.3", .where = CT_AT_OUTPUT, .traits = CT_IRREVERSIBLE},
};

bool ct_define_services(ct_engine *engine) {
    return ct_define(engine, rows, COUNT_OF(rows));
}
