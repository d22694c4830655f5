/* Checking a description, and making it ready for reading. */
#include "ext/chat/format/format.h"

#include "ext/chat/schema/schema.h"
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

static bool is_marker_or_start(ct_value unit) {
    return ct_is_marker(unit) || (*unit.as.bytes == '<' && size_of(unit) > 2);
}

bool ct_has_marker(ct_value pattern) {
    for (ct_value unit; size_of(unit = ct_first_unit(pattern));
         pattern = from(pattern, end_of(unit)))
        if (is_marker_or_start(unit) || (uint8_t)*unit.as.bytes >= 0x80)
            return true;
    return false;
}

/* A call is certain after the first marker that nothing else in the format has. */
static size_t certain_size_of(const Format *format, ct_value head) {
    for (ct_value rest = head, unit; size_of(unit = ct_first_unit(rest));
         rest = from(rest, end_of(unit)))
        if (is_marker_or_start(unit) && !is_in_any(format->droppable, unit) &&
            !is_in_any(format->content_openers, unit) && !find_text(format->reasoning_open, unit))
            return (size_t)(end_of(unit) - head.as.bytes);
    return SIZE_MAX;
}

static void set_head(const Format *format, CallForm *form, ct_value head) {
    const char *hole = head.as.bytes;
    while (hole < end_of(head) && !is_hole(*hole))
        hole++;
    form->head = head;
    form->certain_size = certain_size_of(format, head);
    form->starts_marked = ct_has_marker(up_to(head, hole));
    form->is_unmarked = !ct_has_marker(head);
    bool has_json = form->body && format->arguments.count == 0;
    bool ends_in_hole = size_of(head) && is_hole(end_of(head)[-1]);
    form->needs_object =
        form->body == HOLE_CALL || (has_json && (form->is_unmarked || ends_in_hole));
}

static CallForm form_of(ct_run *run, const Format *format, ct_value pattern) {
    CallForm form = {0};
    if (find_text(pattern, ct_hole(HOLE_CALL)))
        form.body = HOLE_CALL;
    else if (find_text(pattern, ct_hole(HOLE_ARGUMENTS)))
        form.body = HOLE_ARGUMENTS;
    ct_value head = form.body ? text_before(pattern, ct_hole(form.body)) : pattern;
    ct_value foot = form.body ? text_after(pattern, ct_hole(form.body)) : LITERAL("");
    if (form.body != HOLE_CALL && !find_text(head, ct_hole(HOLE_NAME)) &&
        !find_text(head, ct_hole(HOLE_ID)))
        ct_fail_as(run, CT_ERROR_DATA,
                   "in the reply format, a call needs {call}, or {name} before any {arguments}");
    form.foot = ct_items_of(run, ct_pieces(run, foot));
    form.has_late_id = find_text(foot, ct_hole(HOLE_ID));
    set_head(format, &form, trimmed(head));
    return form;
}

/* Objects may come in a list or not, whichever the template writes. After a marker, so may other
 * calls. */
static void add_first_call(ct_run *run, Format *format, CallForm form) {
    ct_value head = form.head;
    PUSH(run, format->first_calls, form);
    const char *bracket = memchr(head.as.bytes, '[', size_of(head));
    if (form.body != HOLE_CALL) {
        if (!bracket || !ct_is_marker(trimmed(up_to(head, bracket))) ||
            !is_hole(*trimmed(from(head, bracket + 1)).as.bytes))
            return;
        set_head(format, &form, JOIN(run, up_to(head, bracket), from(head, bracket + 1)));
    } else if (size_of(head) && end_of(head)[-1] == '[') {
        set_head(format, &form, trimmed(up_to(head, end_of(head) - 1)));
    } else {
        set_head(format, &form, JOIN(run, head, LITERAL("[")));
    }
    PUSH(run, format->first_calls, form);
}

static void add_call_forms(ct_run *run, Format *format, ct_value opening, ct_value pattern) {
    CallForm alone = form_of(run, format, pattern), opened = alone, later = alone;
    /* Inside a list that has had a call, a name is no prose, whether or not it was offered. */
    if (later.body != HOLE_CALL && !is_blank(opening) && !is_blank(format->between_calls))
        later.is_unmarked = false;
    PUSH(run, format->later_calls, later);
    if (!is_blank(opening)) {
        set_head(format, &opened, trimmed(JOIN(run, opening, LITERAL(" "), alone.head)));
        add_first_call(run, format, opened);
    }
    /* Models leave out what opens the calls, where each has a marker of its own. */
    if (is_blank(opening) || alone.certain_size != SIZE_MAX)
        add_first_call(run, format, alone);
}

/* ---- Arguments ---- */

static ArgumentForm argument_form_of(ct_value pattern) {
    ct_value before = text_before(pattern, ct_hole(HOLE_VALUE));
    ct_value after = text_after(pattern, ct_hole(HOLE_VALUE));
    const char *head_end = skip_space_back(before.as.bytes, end_of(before));
    const char *closer = skip_space(after.as.bytes, end_of(after));
    return (ArgumentForm){.head = up_to(before, head_end),
                          .left_padding = from(before, head_end),
                          .right_padding = up_to(after, closer),
                          .closer = from(after, closer)};
}

static void add_argument_form(ct_run *run, Format *format, ct_value calls, const char *key,
                              unsigned types) {
    ct_value pattern = pattern_at(run, calls, key);
    ArgumentForm form = argument_form_of(pattern);
    if (size_of(pattern) == 0)
        return;
    if (!find_text(pattern, ct_hole(HOLE_VALUE)) || !find_text(form.head, ct_hole(HOLE_KEY)))
        ct_fail_as(run, CT_ERROR_DATA, "in the reply format, '%s' needs {key} and then {value}",
                   key);
    form.types = types;
    if (size_of(format->open_quote))
        form.style = VALUE_NOTATION;
    else if (size_of(form.closer) == 0 && size_of(form.right_padding) == 0)
        form.style = VALUE_EITHER;
    PUSH(run, format->arguments, form);
}

/* A description shows a container of two values. If that is one element twice, this is its form. */
static ArgumentForm element_form_of(ct_run *run, ct_value calls, const char *key) {
    ct_value pattern = trimmed(pattern_at(run, ct_get(run, calls, "values"), key));
    ct_value head = text_before(pattern, ct_hole(HOLE_VALUE));
    ct_value after = text_after(pattern, ct_hole(HOLE_VALUE));
    ct_value closer = text_after(after, ct_hole(HOLE_VALUE));
    ct_value gap = text_before(after, ct_hole(HOLE_VALUE));
    if (is_blank(head) || is_blank(closer) || is_blank(gap) ||
        !is_blank(ct_without_prefix(gap, JOIN(run, closer, head))) ||
        find_text(head, ct_hole(HOLE_KEY)) == head.as.bytes ||
        (strcmp(key, "object") == 0 && !find_text(head, ct_hole(HOLE_KEY))))
        return argument_form_of(LITERAL(""));
    return argument_form_of(JOIN(run, head, ct_hole(HOLE_VALUE), closer));
}

static void load_arguments(ct_run *run, ct_value calls, Format *format) {
    ct_items quotes = ct_items_at(run, calls, "quotes");
    format->between_arguments = pattern_at(run, calls, "between_arguments");
    format->open_quote = quotes.count ? pattern_of(run, quotes.values[0], "quotes") : LITERAL("");
    format->close_quote =
        quotes.count ? pattern_of(run, quotes.values[quotes.count - 1], "quotes") : LITERAL("");
    if (is_blank(format->open_quote) != is_blank(format->close_quote))
        ct_fail_as(run, CT_ERROR_DATA,
                   "in the reply format, 'quotes' needs an opening and a closing one");
    format->has_escapes = ct_truth(run, ct_get(run, calls, "escapes"));
    format->has_inner_escapes =
        format->has_escapes || ct_truth(run, ct_get(run, calls, "inner_escapes"));
    format->has_cdata = ct_truth(run, ct_get(run, calls, "cdata"));
    format->has_entities = ct_truth(run, ct_get(run, calls, "entities"));
    format->item = element_form_of(run, calls, "array");
    format->member = element_form_of(run, calls, "object");
    add_argument_form(run, format, calls, "string_argument", JSON_STRING);
    add_argument_form(run, format, calls, "argument",
                      format->arguments.count ? JSON_ANY & ~JSON_STRING : JSON_ANY);
    if (format->arguments.count && !run->failed)
        ct_add_argument_variants(run, format);
}

static void load_calls(ct_run *run, ct_value calls, Format *format) {
    refuse_unknown_keys(run, calls,
                        " open call between close keys argument string_argument between_arguments "
                        "quotes escapes inner_escapes object json_separators values words cdata "
                        "entities id ");
    ct_value keys = ct_get(run, calls, "keys"), opening = pattern_at(run, calls, "open");
    format->between_calls = pattern_at(run, calls, "between");
    format->calls_close = ct_items_of(run, ct_pieces(run, pattern_at(run, calls, "close")));
    format->name_key = pattern_at(run, keys, "name");
    format->arguments_key = pattern_at(run, keys, "arguments");
    format->id_key = pattern_at(run, keys, "id");
    format->id_prefix = text_before(pattern_at(run, calls, "id"), ct_hole(HOLE_NAME));
    load_arguments(run, calls, format);
    ct_value patterns = add_patterns(run, ct_list(run), calls, "call");
    ct_add_call_variants(run, patterns, opening, format->arguments.count > 0);
    ct_items all = ct_items_of(run, patterns);
    for (size_t i = 0; i < all.count && !run->failed; i++)
        add_call_forms(run, format, opening, all.values[i]);
}

/* ---- Content and reasoning ---- */

/* The spaces at the end of the text before a part of an answer. */
static ct_value padding_of(ct_value gap) {
    const char *start = end_of(gap);
    while (start > gap.as.bytes && (start[-1] == ' ' || start[-1] == '\t'))
        start--;
    return from(gap, start);
}

static ct_value longer_of(ct_value text, ct_value other) {
    return size_of(text) >= size_of(other) ? text : other;
}

static void find_paddings(ct_run *run, ct_value description, Format *format) {
    ct_value layout = ct_get(run, description, "layout");
    ct_value reasoning = ct_get(run, description, "reasoning");
    ct_value header = ct_string_at(run, ct_get(run, description, "turns"), "open");
    ct_value lead = ct_string_at(run, layout, "before_content");
    ct_value of_opener =
        format->content_openers.count ? padding_of(format->content_openers.values[0]) : LITERAL("");
    format->content_padding = longer_of(padding_of(size_of(lead) ? lead : header), of_opener);
    format->later_content_padding =
        longer_of(padding_of(ct_string_at(run, layout, "reasoning_to_content")), of_opener);
    format->reasoning_padding = longer_of(padding_of(ct_string_at(run, layout, "before_reasoning")),
                                          padding_of(ct_string_at(run, reasoning, "open")));
}

static void add_strays(ct_run *run, ct_value strays, ct_items patterns) {
    for (size_t i = 0; i < patterns.count; i++) {
        ct_value pattern = trimmed(patterns.values[i]);
        if (ct_is_marker(ct_first_unit(pattern)) && !may_be_html(pattern))
            ct_append(run, strays, pattern);
    }
}

static void load_prose(ct_run *run, ct_value description, ct_value eos, Format *format) {
    ct_value reasoning = ct_get(run, description, "reasoning");
    ct_value calls = ct_get(run, description, "calls");
    ct_value droppable = ct_list(run), openers = ct_list(run), strays = ct_list(run);
    refuse_unknown_keys(run, reasoning, " open close opened ");
    format->reasoning_open = trimmed(pattern_at(run, reasoning, "open"));
    format->reasoning_close = trimmed(pattern_at(run, reasoning, "close"));
    ct_add_once(run, openers, format->reasoning_open);
    ct_add_reasoning_variants(run, openers, format->reasoning_open, format->reasoning_close);
    format->reasoning_openers = ct_items_of(run, openers);

    openers = add_patterns(run, ct_list(run), description, "content_openers");
    ct_add_header_variants(run, openers, true);
    format->content_openers = ct_items_of(run, openers);
    ct_value sure = ct_list(run);
    for (size_t i = 0; i < format->content_openers.count; i++)
        if (find_text(format->content_openers.values[i], LITERAL("<|")))
            ct_append(run, sure, trimmed(format->content_openers.values[i]));
    format->sure_content_openers = ct_items_of(run, sure);

    add_patterns(run, droppable, description, "separators");
    add_patterns(run, droppable, description, "ends");
    ct_add_once(run, droppable, eos);
    add_strays(run, strays, ct_items_of(run, droppable));
    ct_add_end_variants(run, droppable, format->content_openers);
    format->droppable = ct_items_of(run, droppable);
    add_strays(run, strays, format->content_openers);
    add_strays(run, strays, (ct_items){&format->reasoning_close, 1});
    format->strays = ct_items_of(run, strays);

    ct_value opening = pattern_at(run, calls, "open"), closing = pattern_at(run, calls, "close");
    format->no_calls = ct_has_marker(opening) && !is_blank(closing)
                           ? JOIN(run, opening, LITERAL(" "), closing)
                           : LITERAL("");
    find_paddings(run, description, format);
}

/* ---- Where to look ---- */

/* What starts with a hole is looked for only at the start of a line. */
static void add_stop(bool *stops, ct_value pattern) {
    if (!is_blank(pattern))
        stops[is_hole(*trimmed(pattern).as.bytes) ? '\n' : (uint8_t)*trimmed(pattern).as.bytes] =
            true;
}

static void add_stops(bool *stops, ct_items patterns) {
    for (size_t i = 0; i < patterns.count; i++)
        add_stop(stops, patterns.values[i]);
}

static void find_prose_stops(Format *format) {
    bool *stops = format->stops_reasoning;
    add_stops(stops, format->droppable);
    add_stops(stops, format->sure_content_openers);
    for (size_t i = 0; i < format->first_calls.count; i++) {
        ct_value head = format->first_calls.items[i].head;
        add_stop(stops, size_of(head) ? head : LITERAL("{"));
    }
    memcpy(format->stops_content, stops, sizeof format->stops_content);
    add_stop(stops, format->reasoning_close);
    if (size_of(format->reasoning_close) == 0) {
        add_stop(stops, format->reasoning_open);
        add_stops(stops, format->content_openers);
    }
    stops = format->stops_content;
    add_stop(stops, format->reasoning_open);
    add_stops(stops, format->strays);
    /* Any control token may stray, and a marker or a fence may stand before a call. */
    stops['<'] = stops['['] = true;
    stops['`'] |= format->first_calls.count > 0;
}

static void find_value_stops(Format *format) {
    bool *stops = format->stops_value;
    for (size_t i = 0; i < format->arguments.count; i++) {
        const ArgumentForm *form = &format->arguments.items[i];
        ct_value end = size_of(form->closer) ? form->closer : form->right_padding;
        if (form->style == VALUE_NOTATION)
            continue;
        /* With no closer, what follows the value may start with any character. */
        if (size_of(end) == 0 || is_hole(*end.as.bytes)) {
            memset(stops, true, sizeof format->stops_value);
            return;
        }
        stops[(uint8_t)*end.as.bytes] = true;
        if (ct_is_marker(trimmed(form->closer)) && !is_hole(*form->head.as.bytes))
            add_stop(stops, form->head);
    }
    stops[']'] |= format->has_cdata;
}

bool ct_load_format(ct_run *run, ct_value description, ct_value eos, Format *format) {
    *format = (Format){0};
    refuse_unknown_keys(run, description,
                        " about reasoning content_openers calls separators ends stop layout "
                        "token_ids call_failure turns missing_tokens can ");
    load_prose(run, description, eos, format);
    load_calls(run, ct_get(run, description, "calls"), format);
    if (run->failed)
        return false;
    find_prose_stops(format);
    find_value_stops(format);
    return true;
}
