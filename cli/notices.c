#include "cli/notices.h"

#include <stdio.h>

/* A notice may quote the data, and then each row could have one of its own. */
enum {
    MOST_PRINTED = 20
};

/* False if the set has the line already, or is full. It holds one more than is printed, which
 * shows that some were left out. */
static bool add_line(Notices *notices, const char *line) {
    if (notices->count > MOST_PRINTED)
        return false;
    const char *known = notices->lines.bytes;
    for (size_t i = 0; i < notices->count; i++, known += strlen(known) + 1)
        if (strcmp(known, line) == 0)
            return false;
    if (!cli_append(&notices->lines, line, strlen(line) + 1))
        return false;
    notices->count++;
    return true;
}

void cli_add_notices(Notices *notices, ct_run *run, const char *name, ct_value events) {
    ct_items items = ct_is_list(events) ? ct_items_of(run, events) : (ct_items){0};
    for (size_t i = 0; i < items.count; i++) {
        if (!ct_string_is(ct_get(run, items.values[i], "type"), "notice"))
            continue;
        ct_text line = ct_text_of(cli_describe_event(run, name, items.values[i]));
        char shortened[1024];
        snprintf(shortened, sizeof shortened, "%.*s", (int)line.length, line.bytes);
        add_line(notices, shortened);
    }
}

void cli_print_new_notices(Notices *printed, const Notices *found) {
    const char *line = found->lines.bytes;
    for (size_t i = 0; i < found->count; i++, line += strlen(line) + 1) {
        if (!add_line(printed, line))
            continue;
        if (printed->count <= MOST_PRINTED)
            fprintf(stderr, "%s\n", line);
        else
            fputs("cantrip: notice: further notices are left out\n", stderr);
    }
}
