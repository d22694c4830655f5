#include "runtime/spans.h"

#include "runtime/list.h"
#include "runtime/map.h"
#include "runtime/scan.h"

void ct_set_spans(ct_run *run, bool on) {
    run->tracing = on;
}

void ct_set_probe(ct_run *run, ct_probe *probe) {
    run->probe = probe;
}

uint32_t ct_new_site(ct_run *run, Site site) {
    ct_keep(run);
    return PUSH(run, run->sites, site) ? (uint32_t)run->sites.count : 0;
}

ct_value ct_mark_lines(ct_run *run, ct_value text, Site site) {
    size_t size = size_of(text), count = ct_count_byte(text.as.bytes, size - 1, '\n') + 1, end = 0;
    MarkedRange *ranges;
    ct_value marked = ct_marked_copy(run, text, count, &ranges);
    for (size_t i = 0; i < count && !ct_failed(marked); i++, site.place.line++) {
        end = i + 1 < count ? (size_t)((const char *)memchr(text.as.bytes + end, '\n', size - end) +
                                       1 - text.as.bytes)
                            : size;
        ranges[i] =
            (MarkedRange){(uint32_t)end, {.flags = MARK_TEMPLATE, .site = ct_new_site(run, site)}};
    }
    return marked;
}

static ct_value name_of(ct_run *run, const Site *site) {
    return ct_mended_string(run, site->name, strlen(site->name));
}

typedef struct SpanList {
    List *list;
    const char *last_name; /* of the template that the last span came from */
    ct_value name;
} SpanList;

static void add_span(ct_run *run, SpanList *spans, size_t start, size_t end, Mark mark) {
    static const Site unknown = {.name = ""};
    const Site *site =
        mark.site && mark.site <= run->sites.count ? &run->sites.items[mark.site - 1] : &unknown;
    if (site->name != spans->last_name)
        spans->name = name_of(run, site);
    spans->last_name = site->name;
    Map *span = map_new(run, 7);
    if (!span)
        return;
    add_field(span, LITERAL("start"), ct_integer((int64_t)start));
    add_field(span, LITERAL("end"), ct_integer((int64_t)end));
    ct_value origin = LITERAL("data");
    if (mark.flags & MARK_TEMPLATE)
        origin = site->is_reply ? LITERAL("reply") : LITERAL("template");
    add_field(span, LITERAL("origin"), origin);
    add_field(span, LITERAL("line"), ct_integer(site->place.line));
    add_field(span, LITERAL("column"), ct_integer(site->place.column));
    add_field(span, LITERAL("template"), spans->name);
    add_field(span, LITERAL("generation"), ct_boolean(mark.flags & MARK_GENERATION));
    spans->list->items[spans->list->count++] = map_value(span);
}

ct_value ct_spans(ct_run *run) {
    if (!run->tracing)
        ct_fail(run, "spans are off; call ct_set_spans before the render");
    /* Each range gives at most one span. So does the unmarked text after the last range, and so
     * does the first result of a run that was retried. */
    SpanList *spans = &(SpanList){.list = list_new(run, run->output.ranges.count + 2)};
    if (!spans->list)
        return report_outcome(run), failure();
    spans->list->count = 0;
    size_t start = 0, end = 0, length = run->last.views[CT_TEXT].length;
    Mark last = {0}, mark;
    ct_value piece;
    for (RangeReader reader = ct_read_result(run);
         end < length && !run->failed && ct_next_range(&reader, &piece, &mark);) {
        if (mark.flags & HIDDEN_FROM_TEXT)
            continue;
        if (end > start &&
            (mark.site != last.site || (mark.flags ^ last.flags) & ~HIDDEN_FROM_ALL)) {
            add_span(run, spans, start, end, last);
            start = end;
        }
        last = mark;
        end = end + size_of(piece) < length ? end + size_of(piece) : length;
    }
    if (end > start)
        add_span(run, spans, start, end, last);
    /* The first result of a run that was retried has no marks. */
    if (length > end)
        add_span(run, spans, end, length, (Mark){0});
    return report_outcome(run) ? list_value(spans->list, FLAVOR_LIST) : failure();
}

ct_value ct_span_sources(ct_run *run) {
    ct_value sources = ct_map(run);
    for (size_t i = 0; i < run->sites.count && !run->failed; i++) {
        const Site *site = &run->sites.items[i];
        if (site->source.length && (i == 0 || site->name != site[-1].name))
            ct_put(run, sources, name_of(run, site),
                   make_string(site->source.bytes, site->source.length, 0));
    }
    return report_outcome(run) ? sources : failure();
}
