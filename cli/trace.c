/* --trace: one page that shows where each byte came from. The page is itself a template, rendered
 * with autoescape, so that whatever the run printed stays text in it. */
#include <string.h>

#include "cli/cli.h"

#include "cli/pages.h"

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

Status cli_write_trace(const Cli *cli) {
    ct_run *run = cli->run;
    ct_value data = cli_views(run);
    ct_set(run, data, "title", ct_mended_string(run, cli->source_name, strlen(cli->source_name)));
    ct_set(run, data, "is_reply", ct_boolean(cli->command == COMMAND_REPLY));
    ct_set(run, data, "spans", spans_with_text(run));
    ct_set(run, data, "sources", ct_span_sources(run));
    ct_set(run, data, "changes", ct_changes(run));
    /* Another render on the same run would replace the result that is still to be printed. */
    Cli page = {.run = ct_has_failed(run) ? NULL : ct_run_new(cli->engine)};
    if (!page.run) {
        ct_fail_as(run, CT_ERROR_MEMORY, "out of memory");
        return cli_report(cli);
    }
    ct_template *compiled =
        ct_compile(page.run, "trace.html", trace_html, sizeof trace_html - 1,
                   &(ct_options){.dialect = CT_DIALECT_JINJA, .autoescape = true});
    bool written = compiled && ct_render(page.run, compiled, data) &&
                   ct_write_file(page.run, cli->option[OPTION_TRACE], ct_output(page.run, CT_TEXT));
    Status status = written ? STATUS_DONE : cli_report(&page);
    ct_template_release(compiled);
    ct_run_free(page.run);
    return status;
}
