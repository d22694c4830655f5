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

/* The page has an engine of its own, since the caller's may have other delimiters or filters. */
ct_value ct_trace_page(ct_run *run, const char *title, bool is_reply) {
    ct_value data = page_data(run, title, is_reply), html = ct_bare(CT_FAILED);
    ct_engine *engine = ct_has_failed(run) ? NULL : ct_engine_new(NULL);
    ct_run *page = engine ? ct_run_new(engine) : NULL;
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
