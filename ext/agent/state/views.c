#include "ext/agent/state/views.h"

#include "ext/agent/rows.h"
#include "runtime/hash.h"
#include "runtime/text.h"
#include "runtime/unicode.h"

#define VIEWS_PREFIX "$views:"

/* ---- Keys ---- */

static const char mirrors[][20] = {
    VIEWS_PREFIX "nodes", VIEWS_PREFIX "task",    VIEWS_PREFIX "talks",  VIEWS_PREFIX "transcript",
    VIEWS_PREFIX "space", VIEWS_PREFIX "project", VIEWS_PREFIX "system", VIEWS_PREFIX "input",
};

/* Finds a mirror's name from one offset on, and gives it from another. */
static ct_value translate_key(ct_value key, size_t from, size_t to) {
    for (size_t i = 0; is_string(key) && size_of(key) && i < COUNT_OF(mirrors); i++)
        if (key.as.bytes[0] == mirrors[i][from] && string_is(key, mirrors[i] + from))
            return make_string(mirrors[i] + to, strlen(mirrors[i] + to), STRING_ASCII);
    return ct_undefined();
}

ct_value ct_views_key(ct_value key) {
    return translate_key(key, strlen(VIEWS_PREFIX), 0);
}

ct_value ct_viewed_key(ct_value key) {
    return translate_key(key, 0, strlen(VIEWS_PREFIX));
}

/* ---- Text without a record ---- */

typedef struct Tag {
    ct_value opener, closer;
    bool runs_to_end;
} Tag;

#define HIDDEN_TAG ((Tag){LITERAL("<hidden>"), LITERAL("</hidden>"), true})
#define EARLIER_TAG ((Tag){WIDE_LITERAL("<前序任务输出>"), WIDE_LITERAL("</前序任务输出>"), false})

static bool has_hiding_tag(ct_run *run, ct_value text) {
    const char *first =
        spend_bytes(run, size_of(text)) ? memchr(text.as.bytes, '<', size_of(text)) : NULL;
    return first && (ct_search(run, first, end_of(text), HIDDEN_TAG.opener) ||
                     ct_search(run, first, end_of(text), EARLIER_TAG.opener));
}

/* The end of the private part that opens at `start`; `start` itself if that opener is just text.
 * A closer with no opener prolongs the part, since data in a body may have forged the one before.
 * `*resume` is where the next part can open. */
static const char *end_of_part(ct_run *run, const Tag *tag, const char *start, const char *end,
                               const char **resume) {
    const char *opener = start, *at = start, *closed = start;
    size_t depth = 0;
    for (const char *closer; !run->failed; closed = at = closer + size_of(tag->closer)) {
        if (depth == 0 && at > start) {
            /* The part is complete, unless a closer comes before the next opener. */
            closer = ct_search(run, at, opener ? opener : end, tag->closer);
            if (!closer) {
                *resume = opener ? opener : end;
                return closed;
            }
            continue;
        }
        closer = ct_search(run, at, end, tag->closer);
        if (!closer)
            break;
        for (; opener && opener < closer; depth++)
            opener = ct_search(run, opener + size_of(tag->opener), end, tag->opener);
        depth--;
    }
    *resume = end;
    return tag->runs_to_end ? end : closed;
}

static ct_value conceal_parts(ct_run *run, ct_value text, const Tag *tag) {
    const char *shown = text.as.bytes, *end = end_of(text);
    const char *part = ct_search(run, shown, end, tag->opener);
    if (!part)
        return text;
    size_t start = output_size(run);
    for (const char *next; part < end && !run->failed; part = next) {
        write_string(run, substring(text, shown, part));
        shown = end_of_part(run, tag, part, end, &next);
        size_t private = output_size(run);
        if (write_string(run, substring(text, part, shown)))
            hide_output(run, private, HIDDEN_FROM_DISPLAY);
    }
    write_string(run, substring(text, shown, end));
    return ct_capture(run, start, text.head & STRING_ASCII);
}

static ct_value conceal_text(ct_run *run, ct_value text) {
    if (!has_hiding_tag(run, text))
        return text;
    text = conceal_parts(run, text, &HIDDEN_TAG);
    return ct_failed(text) ? text : conceal_parts(run, text, &EARLIER_TAG);
}

ct_value ct_conceal(ct_run *run, ct_value value) {
    if (is_string(value))
        return conceal_text(run, value);
    if (is_type(value, CT_LIST)) {
        value = ct_list_of(run, value.as.list->items, value.as.list->count, FLAVOR_LIST);
        for (size_t i = 0; !run->failed && i < value.as.list->count; i++)
            value.as.list->items[i] = ct_conceal(run, value.as.list->items[i]);
    } else if (is_type(value, CT_MAP)) {
        value = ct_map_copy(run, value);
        for (size_t i = 0; !run->failed && i < value.as.map->count; i++)
            value.as.map->entries[i].value = ct_conceal(run, value.as.map->entries[i].value);
    }
    return run->failed ? failure() : value;
}

/* ---- Records ---- */

/* It tells a record from one that was left behind when someone edited the text. */
static ct_value checksum_of(ct_run *run, ct_value text) {
    spend_bytes(run, size_of(text));
    return ct_integer((uint32_t)hash_bytes(text.as.bytes, size_of(text), 0));
}

static ct_value record_of_text(ct_run *run, ct_value text) {
    if (!is_marked(text) && !has_hiding_tag(run, text))
        return ct_undefined();
    ct_value record = ct_list(run), piece;
    Mark mark;
    ct_append(run, record, checksum_of(run, text));
    for (RangeReader reader = ct_read_ranges(run, text); ct_next_range(&reader, &piece, &mark);) {
        if (!(mark.flags & HIDDEN_FROM_ALL))
            continue;
        ct_append(run, record, ct_integer(piece.as.bytes - text.as.bytes));
        ct_append(run, record, ct_integer(end_of(piece) - text.as.bytes));
        ct_append(run, record, ct_integer(mark.flags & HIDDEN_FROM_ALL));
    }
    return record;
}

static void take_member_views(ct_run *run, ct_value key, ct_value *member, ct_value *records) {
    ct_value record = ct_take_views(run, member);
    if (is_undefined(record))
        return;
    *records = is_undefined(*records) ? ct_map(run) : *records;
    ct_put(run, *records, ct_to_string(run, key), record);
}

ct_value ct_take_views(ct_run *run, ct_value *value) {
    ct_value record = ct_undefined();
    if (is_string(*value)) {
        record = record_of_text(run, *value);
        *value = without_flags(*value, STRING_MARKED);
    } else if (is_immediate(*value) && ct_hidden_views(run, *value)) {
        record = ct_integer(ct_hidden_views(run, *value));
        *value = without_flags(*value, FLAG_MASK);
    }
    for (size_t i = 0; is_type(*value, CT_LIST) && i < value->as.list->count; i++)
        take_member_views(run, ct_integer((int64_t)i), &value->as.list->items[i], &record);
    for (size_t i = 0; is_type(*value, CT_MAP) && i < value->as.map->count; i++)
        take_member_views(run, value->as.map->entries[i].key, &value->as.map->entries[i].value,
                          &record);
    return record;
}

/* Whether a record is this text's, with ranges that are in order and split no character. */
static bool describes(ct_run *run, ct_items record, ct_value text) {
    if (record.count % 3 != 1 || !ct_equal(run, record.values[0], checksum_of(run, text)))
        return false;
    uint64_t least = 0;
    for (size_t i = 1; i < record.count; i++) {
        uint64_t number = (uint64_t)record.values[i].as.integer;
        bool is_offset = i % 3 != 0;
        if (!is_integer(record.values[i]) ||
            (is_offset && (number < least || number > size_of(text) ||
                           (number < size_of(text) && is_continuation(text.as.bytes[number])))))
            return false;
        least = is_offset ? number : least;
    }
    return true;
}

/* Stored text is never out of `text`, whatever a record says. */
static Views stored_views(ct_value number) {
    return (Views)number.as.integer & (HIDDEN_FROM_HISTORY | HIDDEN_FROM_DISPLAY);
}

static ct_value restore_text(ct_run *run, ct_value text, ct_items record) {
    if (!describes(run, record, text))
        return conceal_text(run, text);
    const char *shown = text.as.bytes;
    size_t start = output_size(run);
    for (const ct_value *range = record.values + 1; range < record.values + record.count;
         range += 3) {
        const char *hidden = text.as.bytes + range[0].as.integer;
        write_string(run, substring(text, shown, hidden));
        shown = text.as.bytes + range[1].as.integer;
        ct_write_hidden(run, substring(text, hidden, shown), stored_views(range[2]));
    }
    write_string(run, substring(text, shown, end_of(text)));
    return ct_capture(run, start, text.head & STRING_ASCII);
}

ct_value ct_restore_views(ct_run *run, ct_value value, ct_value record) {
    if (is_string(value))
        value =
            restore_text(run, value, ct_is_list(record) ? ct_items_of(run, record) : (ct_items){0});
    else if (is_immediate(value) && is_integer(record))
        value = with_flags(value, (uint64_t)stored_views(record) << IMMEDIATE_VIEWS_SHIFT);
    Views hidden = ct_hidden_views(run, value);
    run->hidden_by_reads |= hidden;
    run->has_views |= hidden != 0;
    run->has_hidden_values |= hidden != 0;
    return value;
}
