/* The state keeps only the `text` view of an output, so its private parts are found again by their
 * tags each time that it is read. */
#include "agent/rows.h"
#include "runtime/text.h"

typedef struct Tag {
    ct_value opener, closer;
    bool runs_to_end;
} Tag;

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
    if (!spend_bytes(run, size_of(text)) || !memchr(text.as.bytes, '<', size_of(text)))
        return text;
    const Tag hidden = {LITERAL("<hidden>"), LITERAL("</hidden>"), true};
    const Tag earlier = {WIDE_LITERAL("<前序任务输出>"), WIDE_LITERAL("</前序任务输出>"), false};
    text = conceal_parts(run, text, &hidden);
    return ct_failed(text) ? text : conceal_parts(run, text, &earlier);
}

/* Most outputs hide nothing, so a container is copied only once an item has changed. */
static bool has_changed(ct_value before, ct_value after) {
    return before.head != after.head || before.as.bytes != after.as.bytes;
}

static ct_value conceal_items(ct_run *run, ct_value list) {
    ct_items items = ct_items_of(run, list);
    ct_value result = list;
    for (size_t i = 0; i < items.count && spend(run, 2); i++) {
        ct_value item = ct_conceal(run, items.values[i]);
        if (!has_changed(items.values[i], item))
            continue;
        if (!has_changed(list, result))
            result = ct_list_of(run, items.values, items.count, FLAVOR_LIST);
        if (!run->failed)
            result.as.list->items[i] = item;
    }
    return result;
}

static ct_value conceal_entries(ct_run *run, ct_value mapping) {
    ct_entries entries = ct_entries_of(run, mapping);
    ct_value result = mapping;
    for (size_t i = 0; i < entries.count && spend(run, 2); i++) {
        ct_value value = ct_conceal(run, entries.values[i].value);
        if (!has_changed(entries.values[i].value, value))
            continue;
        if (!has_changed(mapping, result))
            result = ct_map_copy(run, mapping);
        if (!run->failed)
            result.as.map->entries[i].value = value;
    }
    return result;
}

ct_value ct_conceal(ct_run *run, ct_value output) {
    if (is_string(output))
        return conceal_text(run, output);
    if (!ct_is_list(output) && !ct_is_mapping(output))
        return output;
    if (!nest(run))
        return failure();
    output = ct_is_list(output) ? conceal_items(run, output) : conceal_entries(run, output);
    unnest(run);
    return run->failed ? failure() : output;
}
