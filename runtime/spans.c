#include "runtime/spans.h"

#include "runtime/map.h"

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

void ct_write_lines(ct_run *run, ct_text text, Site site, bool is_source) {
    for (const char *at = text.bytes, *limit = at + text.length, *end; at < limit && !run->failed;
         at = end, site.place.line++) {
        const char *newline = is_source ? memchr(at, '\n', (size_t)(limit - at)) : NULL;
        size_t start = output_size(run);
        end = newline ? newline + 1 : limit;
        if (write_bytes(run, at, (size_t)(end - at)))
            ct_mark_output(
                run, start,
                (Mark){.flags = is_source ? MARK_TEMPLATE : 0, .site = ct_new_site(run, site)});
    }
}

bool ct_stamp_output(ct_run *run, uint32_t site) {
    if (run->output.stamped < output_size(run) &&
        ct_mark_output(run, run->output.stamped, (Mark){.site = site}))
        run->output.stamped = output_size(run);
    return !run->failed;
}

static ct_value name_of(ct_run *run, const Site *site) {
    return ct_mended_string(run, site->name, strlen(site->name));
}

static void add_span(ct_run *run, ct_value spans, size_t start, size_t end, Mark mark) {
    static const Site unknown = {.name = ""};
    size_t number = mark.site;
    const Site *site =
        number && number <= run->sites.count ? &run->sites.items[number - 1] : &unknown;
    const ct_entry fields[] = {
        {LITERAL("start"), ct_integer((int64_t)start)},
        {LITERAL("end"), ct_integer((int64_t)end)},
        {LITERAL("origin"), !(mark.flags & MARK_TEMPLATE) ? LITERAL("data")
                            : site->is_reply              ? LITERAL("reply")
                                                          : LITERAL("template")},
        {LITERAL("line"), ct_integer(site->place.line)},
        {LITERAL("column"), ct_integer(site->place.column)},
        {LITERAL("template"), name_of(run, site)},
        {LITERAL("generation"), ct_boolean(mark.flags & MARK_GENERATION)},
    };
    Map *span = map_new(run, COUNT_OF(fields));
    for (size_t i = 0; span && i < COUNT_OF(fields); i++)
        ct_map_put(run, span, fields[i].key, fields[i].value);
    if (span)
        ct_append(run, spans, map_value(span));
}

ct_value ct_spans(ct_run *run) {
    if (!run->tracing)
        ct_fail(run, "spans are off; call ct_set_spans before the render");
    ct_value spans = ct_list(run);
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
    return report_outcome(run) ? spans : failure();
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
