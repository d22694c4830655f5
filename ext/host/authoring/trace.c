/* A trace: one page that shows where each byte came from. The page is itself a template, rendered
 * with autoescape, so that whatever the run printed stays text in it. */
#include <string.h>

#include "cantrip_host.h"

#include "ext/host/authoring/pages.h"

static ct_value spans_with_text(ct_run *run) {
    ct_value spans = ct_spans(run);
    ct_items items = ct_items_of(run, spans);
    const char *text = ct_output(run, CT_TEXT).bytes;
    for (const ct_value *span = items.values; span && span < items.values + items.count; span++) {
        int64_t start = ct_get(run, *span, "start").as.integer,
                end = ct_get(run, *span, "end").as.integer;
        ct_set(run, *span, "text", ct_borrow(text + start, (size_t)(end - start), false));
    }
    return spans;
}

static ct_value page_data(ct_run *run, const char *title, bool is_reply) {
    static const char *const views[] = {"text", "history", "display"};
    ct_value data = ct_map(run);
    for (int view = CT_TEXT; view <= CT_DISPLAY; view++) {
        ct_text text = ct_output(run, (ct_view)view);
        ct_set(run, data, views[view], ct_string(run, text.bytes, text.length));
    }
    ct_set(run, data, "events", ct_events(run));
    ct_set(run, data, "title", ct_mended_string(run, title, strlen(title)));
    ct_set(run, data, "is_reply", ct_boolean(is_reply));
    ct_set(run, data, "spans", spans_with_text(run));
    ct_set(run, data, "sources", ct_span_sources(run));
    ct_set(run, data, "changes", ct_changes(run));
    return data;
}

/* Jinja's own `tojson` sorts the keys, and writes Chinese as escapes. */
static ct_value filter_json(ct_run *run, const ct_value *args) {
    return ct_to_json(run, args[0]);
}

/* The page has an engine of its own, since the caller's may have other delimiters or filters. */
static ct_value render_page(ct_run *run, ct_value data) {
    static const ct_intrinsic json = {
        .kind = CT_FILTER, .name = "json", .parameters = "value", .function = filter_json};
    ct_value html = ct_bare(CT_FAILED);
    ct_engine *engine = ct_has_failed(run) ? NULL : ct_engine_new(NULL);
    ct_run *page = engine && ct_define(engine, &json, 1) ? ct_run_new(engine) : NULL;
    ct_template *compiled =
        page ? ct_compile(page, "trace.html", trace_html, sizeof trace_html - 1,
                          &(ct_options){.dialect = CT_DIALECT_JINJA, .autoescape = true})
             : NULL;
    if (compiled && ct_render(page, compiled, data))
        html = ct_string(run, ct_output(page, CT_TEXT).bytes, ct_output(page, CT_TEXT).length);
    else
        ct_fail_as(run, page ? ct_last_error(page)->kind : CT_ERROR_MEMORY, "%s",
                   page ? ct_last_error(page)->message : "out of memory");
    ct_template_release(compiled);
    ct_run_free(page);
    ct_engine_free(engine);
    return html;
}

ct_value ct_trace_page(ct_run *run, const char *title, bool is_reply) {
    return render_page(run, page_data(run, title, is_reply));
}

ct_value ct_failure_page(ct_run *run, const char *title, ct_text source) {
    const ct_error *error = ct_last_error(run);
    ct_value name = ct_mended_string(run, title, strlen(title));
    ct_value failure = CT_RECORD_OF(
        run, "report", ct_mended_string(run, error->report, strlen(error->report)), "template",
        ct_mended_string(run, error->name, strlen(error->name)), "line", ct_integer(error->line));
    ct_value sources = ct_span_sources(run);
    /* A template that did not compile has left no spans. */
    if (source.length && !ct_failed(sources) && !ct_is_given(ct_item(run, sources, name)))
        ct_put(run, sources, name, ct_mended_string(run, source.bytes, source.length));
    return render_page(run,
                       CT_RECORD_OF(run, "title", name, "failure", failure, "sources", sources));
}
