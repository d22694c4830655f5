/* Casting a spell: its permissions, and its arguments as text. */
#include "runtime/spell.h"
#include "ext/agent/command.h"
#include "ext/agent/conversation/conversation.h"
#include "ext/agent/effects.h"
#include "runtime/access.h"
#include "runtime/unicode.h"

/* `allowed` may name a spell by its row, as `set:task.*`; as it is written; or by its first word.
 */
static bool is_listed(ct_run *run, ct_value allowed, const Binding *spell, ct_value key) {
    const char *name = spell->row->name, *star = strchr(name, '*');
    if (ct_contains(run, allowed, spell->name))
        return true;
    return star && is_string(key) &&
           ct_contains(
               run, allowed,
               ct_format(run, "%.*s%.*s%s", (int)(star - name), name, STRING_ARGS(key), star + 1));
}

bool ct_may_cast(ct_run *run, const Binding *spell, ct_value key) {
    const ct_intrinsic *row = spell->row;
    /* In a template, the author's own spells are not the model's doing. Nor is how text is shown.
     */
    if ((!agent_of(run)->reply && (row->where & CT_IN_TEMPLATES)) || row->shape != CT_TAG ||
        row->within)
        return true;
    ct_value allowed = ct_node_part(run, LITERAL("allowed"));
    if (!ct_is_list(allowed) || is_listed(run, allowed, spell, key))
        return !run->failed;
    return ct_is_allowed(run, make_string(row->name, strcspn(row->name, ":"), 0));
}

static ct_value prepare(ct_run *run, const Binding *spell, ct_value name, ct_value value) {
    bool is_body = string_is(name, "body");
    value = ct_to_string(run, value);
    if (!ct_failed(value) && !(has_trait(spell, CT_KEEPS_VIEWS) && is_body))
        value = ct_view_of(run, value, CT_TEXT);
    return !ct_failed(value) && is_body && has_trait(spell, CT_NAME_BODY) ? trimmed(value) : value;
}

ct_value ct_cast(ct_run *run, const Binding *spell, const ct_arguments *arguments,
                 unsigned written) {
    unsigned lacking = spell->row->grants & ~setup_of(run)->grants;
    ct_value key = ct_undefined(),
             *values = allocate_array(run, arguments->named, 2 * sizeof *values);
    if (!values)
        return failure();
    ct_value *names = values + arguments->named;
    size_t count = 0;
    for (size_t i = 0; i < arguments->named && !run->failed; i++, written >>= 1) {
        names[count] = arguments->names[i];
        values[count] = prepare(run, spell, names[count], arguments->values[arguments->count + i]);
        key = string_is(names[count], "key") ? values[count] : key;
        count += !has_trait(spell, CT_OMITS_BLANKS) || !(written & 1) ||
                 string_is(names[count], "body") ||
                 (!run->failed && size_of(trimmed(values[count])));
    }
    if (run->failed || !ct_may_cast(run, spell, key))
        return failure();
    if (lacking) {
        ct_fail_setting(run, CT_ERROR_PERMISSION, "allow",
                        "<%s> needs the grant '%s', which this run does not have ({setting})",
                        spell->row->name, ct_grant_name(lacking));
        run->failure.quotes_nothing = true;
        return failure();
    }
    if (ct_records_tools_only(run) && !has_trait(spell, CT_ONLY_TEXT))
        return LITERAL("");
    if (agent_of(run)->reply && has_trait(spell, CT_IRREVERSIBLE))
        ct_release_store(run);
    if (has_trait(spell, CT_IRREVERSIBLE) && !ct_begin_irreversible(run, spell->name))
        return failure();
    ct_arguments prepared = {values, 0, names, count};
    return agent_of(run)->fitting && has_trait(spell, CT_IRREVERSIBLE)
               ? ct_cast_once(run, spell, &prepared)
               : ct_bind_and_call(run, spell, &prepared);
}
