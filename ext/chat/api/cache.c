#include "ext/chat/api/cache.h"

#include "runtime/unicode.h"

enum {
    MOST_MARKS = 4,
    MINUTE = 60,
    HOUR = 60 * MINUTE,
    SHORT_LIFETIME = 5 * MINUTE,
    MOST_DIGITS = 6,
};

int64_t ct_cache_seconds(ct_value lifetime) {
    if (!is_string(lifetime) || size_of(lifetime) < 2 || size_of(lifetime) > MOST_DIGITS + 1)
        return 0;
    const char *unit = end_of(lifetime) - 1;
    int64_t count = 0;
    for (const char *at = lifetime.as.bytes; at < unit; at++) {
        if (!is_ascii_digit(*at))
            return 0;
        count = count * 10 + (*at - '0');
    }
    if (*unit == 'h')
        return count * HOUR;
    return *unit == 'm' ? count * MINUTE : 0;
}

bool ct_check_cache(ct_run *run, ct_value cache) {
    if (is_string(cache) && ct_cache_seconds(cache) == 0)
        ct_fail(run, "cache must be true, or a lifetime such as \"5m\" or \"1h\", not '%.*s'",
                STRING_ARGS(cache));
    return !run->failed;
}

/* The API has two lifetimes. A mark gets the shorter one if that is enough. */
static ct_value mark_of(ct_run *run, ct_value message) {
    ct_value cache = unless_empty(run, ct_get(run, message, "cache"));
    if (is_undefined(cache))
        return unless_empty(run, ct_get(run, message, "cache_control"));
    ct_value mark = RECORD(run, "type", LITERAL("ephemeral"));
    if (is_string(cache))
        ct_set(run, mark, "ttl",
               ct_cache_seconds(cache) > SHORT_LIFETIME ? LITERAL("1h") : LITERAL("5m"));
    return mark;
}

void ct_mark_for_cache(ct_run *run, ct_value blocks, ct_value message) {
    ct_value mark = mark_of(run, message);
    ct_items items =
        is_given(mark) && ct_is_list(blocks) ? ct_items_of(run, blocks) : (ct_items){0};
    for (size_t i = items.count; i-- > 0;) {
        if (ct_is_one_of(ct_get(run, items.values[i], "type"),
                         "thinking redacted_thinking fallback mcp_tool_listing"))
            continue;
        ct_set(run, items.values[i], "cache_control", mark);
        return;
    }
}

/* Adds the blocks that have marks to a list, in the order in which the API reads them. */
static void find_marked(ct_run *run, ct_items blocks, ct_value marked) {
    for (size_t i = 0; i < blocks.count; i++) {
        ct_value block = blocks.values[i];
        if (field_is(run, block, "type", "tool_result"))
            find_marked(run, ct_items_at(run, block, "content"), marked);
        if (is_given(ct_get(run, block, "cache_control")))
            ct_append(run, marked, block);
    }
}

static void remove_mark(ct_run *run, ct_value block) {
    Map *map = ct_map_mutable(run, block);
    const ct_entry *entry = map ? ct_map_find(run, map, LITERAL("cache_control")) : NULL;
    if (entry)
        ct_map_remove(run, map, entry);
}

void ct_settle_cache_marks(ct_run *run, ct_value body) {
    ct_value list = ct_list(run);
    find_marked(run, ct_items_at(run, body, "tools"), list);
    find_marked(run, ct_items_at(run, body, "system"), list);
    ct_items messages = ct_items_at(run, body, "messages");
    for (size_t i = 0; i < messages.count; i++)
        find_marked(run, ct_items_at(run, messages.values[i], "content"), list);

    ct_items marked = ct_items_of(run, list);
    bool precedes_long_mark = false;
    for (size_t i = marked.count; i-- > 0 && !run->failed;) {
        ct_value block = marked.values[i], mark = ct_get(run, block, "cache_control");
        /* Past the most that the API takes, the first mark and the latest are worth the most. */
        if (i > 0 && i + MOST_MARKS <= marked.count) {
            remove_mark(run, block);
            continue;
        }
        /* The API refuses a long lifetime after a short one. */
        if (precedes_long_mark) {
            mark = ct_without_keys(run, mark, "ttl");
            ct_set(run, mark, "ttl", LITERAL("1h"));
            ct_set(run, block, "cache_control", mark);
        }
        precedes_long_mark = field_is(run, mark, "ttl", "1h");
    }
}
