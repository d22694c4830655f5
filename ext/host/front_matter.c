#include "ext/host/front_matter.h"

#include <string.h>

#include "ext/host/intrinsics.h"

static const char *skip_blanks(const char *at, const char *end, const char *blanks) {
    while (at < end && *at && strchr(blanks, *at))
        at++;
    return at;
}

/* Whether the line at `at` holds only these three marks. */
static bool is_rule(const char *at, const char *end, const char *marks) {
    if (end - at < 3 || memcmp(at, marks, 3) != 0)
        return false;
    at = skip_blanks(at + 3, end, " \t");
    return at == end || *at == '\n' || *at == '\r';
}

ct_text ct_front_matter(ct_text file) {
    const char *end = file.bytes + file.length, *at = skip_blanks(file.bytes, end, " \t\r\n");
    if (!is_rule(at, end, "---"))
        return (ct_text){0};
    for (at += 3; at < end; at++)
        if ((at[-1] == '\n' || at[-1] == '\r') &&
            (is_rule(at, end, "---") || is_rule(at, end, "...")))
            break;
    return (ct_text){file.bytes, (size_t)(at - file.bytes)};
}

static bool is_scalar(ct_value value) {
    return ct_type_of(value) >= CT_BOOLEAN && ct_type_of(value) <= CT_STRING;
}

ct_value ct_one_line(ct_run *run, ct_value field) {
    if (ct_type_of(field) <= CT_NONE)
        return TEXT("");
    ct_value text = is_scalar(field) ? ct_to_string(run, field) : ct_to_json(run, field);
    ct_value parts[] = {TEXT(" "), ct_string_method(run, "split", text)};
    if (ct_has_failed(run))
        return ct_bare(CT_FAILED);
    return ct_call_intrinsic(run, CT_STRING_METHOD, "join", &(ct_arguments){parts, 2, NULL, 0});
}
