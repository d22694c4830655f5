/* Checking a description, and making it ready for reading. */
#include "ext/chat/format/parser.h"
#include "runtime/text.h"

static ct_value pattern_of(ct_run *run, ct_value value, const char *key) {
    if (is_given(value) && !is_string(value))
        ct_fail_as(run, CT_ERROR_DATA, "in the reply format, '%s' must be text, not %s", key,
                   ct_type_name(value));
    return is_string(value) ? ct_read_holes(run, value) : LITERAL("");
}

static ct_value pattern_at(ct_run *run, ct_value mapping, const char *key) {
    return pattern_of(run, ct_get(run, mapping, key), key);
}

/* Adds one pattern, or a list of them. */
static ct_value add_patterns(ct_run *run, ct_value list, ct_value mapping, const char *key) {
    ct_value given = ct_get(run, mapping, key);
    ct_items items = ct_is_list(given) ? ct_items_of(run, given) : (ct_items){&given, 1};
    for (size_t i = 0; i < items.count; i++)
        ct_add_once(run, list, pattern_of(run, items.values[i], key));
    return list;
}

static void refuse_unknown_keys(ct_run *run, ct_value mapping, const char *known) {
    if (is_given(mapping) && !ct_is_mapping(mapping))
        ct_fail_as(run, CT_ERROR_DATA, "the reply format needs a mapping here, with any of:%s",
                   known);
    ct_entries entries = ct_is_mapping(mapping) ? ct_entries_of(run, mapping) : (ct_entries){0};
    for (size_t i = 0; i < entries.count && !run->failed; i++) {
        ct_value word = ct_format(run, " %.*s ", STRING_ARGS(entries.values[i].key));
        if (!run->failed && !find_text(make_string(known, strlen(known), 0), word))
            ct_fail_as(run, CT_ERROR_DATA, "the reply format has no key '%.*s' here, but only:%s",
                       STRING_ARGS(entries.values[i].key), known);
    }
}

/* ---- Calls ---- */

static bool is_in_any(ct_items patterns, ct_value unit) {
    for (size_t i = 0; i < patterns.count; i++)
        if (find_text(patterns.values[i], unit))
            return true;
    return false;
}

/* A call is certain after the first marker that nothing else in the format has. */
static void weigh_head(const Format *format, CallForm *form) {
    form->certain_size = SIZE_MAX;
    form->is_unmarked = true;
    for (ct_value rest = form->head, unit;
         size_of(unit = ct_first_unit(rest)) && !is_hole(*unit.as.bytes);
         rest = from(rest, end_of(unit))) {
        bool is_marker = ct_is_marker(unit) || (*unit.as.bytes == '<' && size_of(unit) > 2);
        form->is_unmarked &= !is_marker && (uint8_t)*unit.as.bytes < 0x80;
        if (is_marker && form->certain_size == SIZE_MAX && !is_in_any(format->droppable, unit) &&
            !is_in_any(format->content_openers, unit) && !find_text(format->reasoning_open, unit))
            form->certain_size = (size_t)(end_of(unit) - form->head.as.bytes);
    }
}

static CallForm form_of(ct_run *run, const Format *format, ct_value opening, ct_value pattern) {
    CallForm form = {.body = find_text(pattern, ct_hole(HOLE_CALL))        ? HOLE_CALL
                             : find_text(pattern, ct_hole(HOLE_ARGUMENTS)) ? HOLE_ARGUMENTS
                                                                           : 0};
    ct_value head = form.body ? text_before(pattern, ct_hole(form.body)) : pattern,
             foot = form.body ? text_after(pattern, ct_hole(form.body)) : LITERAL("");
    if (form.body != HOLE_CALL && !find_text(head, ct_hole(HOLE_NAME)) &&
        !find_text(head, ct_hole(HOLE_ID)))
        ct_fail_as(run, CT_ERROR_DATA,
                   "in the reply format, a call needs {call}, or {name} before any {arguments}");
    form.head = trimmed(ct_format(run, "%.*s %.*s", STRING_ARGS(opening), STRING_ARGS(head)));
    form.foot = ct_items_of(run, ct_pieces(run, foot));
    form.has_late_id = find_text(foot, ct_hole(HOLE_ID));
    weigh_head(format, &form);
    return form;
}

static ArgumentForm argument_form_of(ct_run *run, ct_value calls, const char *key) {
    ct_value pattern = pattern_at(run, calls, key), hole = ct_hole(HOLE_VALUE);
    ct_value before = text_before(pattern, hole), after = text_after(pattern, hole);
    if (size_of(pattern) && (!find_text(pattern, hole) || !find_text(before, ct_hole(HOLE_KEY))))
        ct_fail_as(run, CT_ERROR_DATA, "in the reply format, '%s' needs {key} and then {value}",
                   key);
    const char *head_end = skip_space_back(before.as.bytes, end_of(before)),
               *closer = skip_space(after.as.bytes, end_of(after));
    return (ArgumentForm){up_to(before, head_end), from(before, head_end), up_to(after, closer),
                          from(after, closer)};
}

static void load_calls(ct_run *run, ct_value calls, Format *format) {
    refuse_unknown_keys(run, calls,
                        " open call between close keys argument string_argument between_arguments "
                        "quotes escapes object json_separators values words cdata entities id ");
    ct_value keys = ct_get(run, calls, "keys"), opening = pattern_at(run, calls, "open");
    ct_items patterns = ct_items_of(run, add_patterns(run, ct_list(run), calls, "call")),
             quotes = ct_items_at(run, calls, "quotes");
    format->between_calls = pattern_at(run, calls, "between");
    format->calls_close = ct_items_of(run, ct_pieces(run, pattern_at(run, calls, "close")));
    format->name_key = pattern_at(run, keys, "name");
    format->arguments_key = pattern_at(run, keys, "arguments");
    format->id_key = pattern_at(run, keys, "id");
    format->argument = argument_form_of(run, calls, "argument");
    format->string_argument = argument_form_of(run, calls, "string_argument");
    format->between_arguments = pattern_at(run, calls, "between_arguments");
    format->open_quote = quotes.count ? pattern_of(run, quotes.values[0], "quotes") : LITERAL("");
    format->close_quote =
        quotes.count ? pattern_of(run, quotes.values[quotes.count - 1], "quotes") : LITERAL("");
    format->has_escapes = ct_truth(run, ct_get(run, calls, "escapes"));
    if (is_blank(format->open_quote) != is_blank(format->close_quote))
        ct_fail_as(run, CT_ERROR_DATA,
                   "in the reply format, 'quotes' needs an opening and a closing one");
    for (size_t i = 0; i < patterns.count && !run->failed; i++) {
        CallForm alone = form_of(run, format, LITERAL(""), patterns.values[i]);
        PUSH(run, format->later_calls, alone);
        if (!is_blank(opening))
            PUSH(run, format->first_calls, form_of(run, format, opening, patterns.values[i]));
        /* Models leave out what opens the calls, where each has a marker of its own. */
        if (is_blank(opening) || alone.certain_size != SIZE_MAX)
            PUSH(run, format->first_calls, alone);
    }
}

/* ---- The whole ---- */

/* What starts with a hole is looked for only at the start of a line. */
static void add_stop(bool *stops, ct_value pattern) {
    if (!is_blank(pattern))
        stops[is_hole(*trimmed(pattern).as.bytes) ? '\n' : (uint8_t)*trimmed(pattern).as.bytes] =
            true;
}

static void find_stops(Format *format) {
    for (size_t i = 0; i < format->droppable.count; i++)
        add_stop(format->stops_content, format->droppable.values[i]);
    memcpy(format->stops_reasoning, format->stops_content, sizeof format->stops_reasoning);
    for (size_t i = 0; i < format->first_calls.count; i++) {
        ct_value head = format->first_calls.items[i].head;
        add_stop(format->stops_content, size_of(head) ? head : LITERAL("{"));
    }
    add_stop(format->stops_reasoning, format->reasoning_close);
    add_stop(format->stops_content, format->reasoning_open);
    if (size_of(format->reasoning_close))
        return;
    memcpy(format->stops_reasoning, format->stops_content, sizeof format->stops_reasoning);
    for (size_t i = 0; i < format->content_openers.count; i++)
        add_stop(format->stops_reasoning, format->content_openers.values[i]);
}

bool ct_load_format(ct_run *run, ct_value description, ct_value eos, Format *format) {
    ct_value reasoning = ct_get(run, description, "reasoning"), droppable = ct_list(run);
    refuse_unknown_keys(run, description,
                        " about reasoning content_openers calls separators ends stop layout "
                        "token_ids call_failure turns missing_tokens can ");
    refuse_unknown_keys(run, reasoning, " open close ");
    add_patterns(run, droppable, description, "separators");
    add_patterns(run, droppable, description, "ends");
    ct_add_once(run, droppable, eos);
    *format = (Format){.reasoning_open = trimmed(pattern_at(run, reasoning, "open")),
                       .reasoning_close = trimmed(pattern_at(run, reasoning, "close")),
                       .content_openers = ct_items_of(
                           run, add_patterns(run, ct_list(run), description, "content_openers")),
                       .droppable = ct_items_of(run, droppable)};
    load_calls(run, ct_get(run, description, "calls"), format);
    if (!run->failed)
        find_stops(format);
    return !run->failed;
}
