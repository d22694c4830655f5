/* Finding a file, and reading its text and the lists that people write. */
#include "ext/host/documents/docx.h"
#include "ext/host/files/spells.h"

static size_t separator_length(const char *at, const char *end) {
    static const char wide[][4] = {"，", "、", "；"};
    for (size_t i = 0; end - at >= 3 && i < COUNT_OF(wide); i++)
        if (memcmp(at, wide[i], 3) == 0)
            return 3;
    return *at == ',' || *at == ';';
}

ct_value ct_comma_list(ct_run *run, ct_value string) {
    ct_text text = ct_is_string(string) ? ct_text_of(string) : ct_ctext("");
    ct_value items = ct_list(run);
    const char *end = text.bytes + text.length;
    for (const char *at = text.bytes; at < end && !ct_has_failed(run);) {
        const char *start = at;
        while (at < end && !separator_length(at, end))
            at++;
        ct_text part = {start, (size_t)(at - start)};
        ct_value item = ct_string_method(run, "strip", ct_borrow_text(part));
        if (ct_spend(run, part.length + 40) && ct_text_of(item).length)
            ct_append(run, items, item);
        at += at < end ? separator_length(at, end) : 0;
    }
    return ct_has_failed(run) ? ct_bare(CT_FAILED) : items;
}

bool ct_is_listed(ct_run *run, ct_value list, ct_value item) {
    ct_items items = ct_items_of(run, list);
    for (size_t i = 0; i < items.count && ct_spend(run, 2); i++)
        if (ct_equal(run, items.values[i], item))
            return true;
    return false;
}

ct_value ct_write_one_per_line(ct_run *run, ct_value lines) {
    ct_items items = ct_items_of(run, lines);
    for (size_t i = 0; i < items.count; i++) {
        ct_write(run, "\n", i > 0);
        ct_write(run, ct_text_of(items.values[i]).bytes, ct_text_of(items.values[i]).length);
    }
    return ct_has_failed(run) ? ct_bare(CT_FAILED) : ct_written();
}

const char *ct_recover_file_error(ct_run *run) {
    const ct_error *error = ct_last_error(run);
    if (error->kind != CT_ERROR_DATA && error->kind != CT_ERROR_RUNTIME)
        return NULL;
    ct_recover(run);
    return ct_to_cstring(run, error->line > 1
                                  ? ct_format(run, "line %u: %s", error->line, error->message)
                                  : ct_format(run, "%s", error->message));
}

ct_value ct_file_text(ct_run *run, const char *path) {
    ct_text content = ct_file_read(run, path);
    if (!content.bytes)
        return ct_bare(CT_FAILED);
    if (ct_is_docx(path))
        return ct_docx_text(run, path, content);
    bool is_utf8 = ct_check_encoding(run, path, &content);
    /* Reported anew below, so that the error points at the spell and not into the file. */
    const char *reason = is_utf8 ? "" : ct_recover_file_error(run);
    if (!reason)
        return ct_bare(CT_FAILED);
    const char *format = ct_binary_format(path, content, is_utf8);
    if (format)
        return ct_fail_as(run, CT_ERROR_DATA, "%s is %s; only text files and .docx can be read",
                          path, format);
    if (!is_utf8)
        return ct_fail_as(run, CT_ERROR_DATA, "%s is neither UTF-8 text nor a .docx: %s", path,
                          reason);
    return ct_string(run, content.bytes, content.length);
}

const char *ct_find_file(ct_run *run, ct_value name) {
    static const Place places[] = {PLACE_PERSONAL, PLACE_CHOSEN, PLACE_SHARED};
    const char *path = NULL;
    bool skips_personal = !ct_has_user(run) || ct_is_from_root(name);
    for (size_t i = skips_personal; i < COUNT_OF(places); i++)
        if (!(path = ct_file_path(run, places[i], name)) || ct_file_exists(run, path))
            return path;
    return ct_expect_kind(run, path, KIND_FILE, "find") ? path : NULL;
}

const char *ct_find_input(ct_run *run, ct_value name) {
    ct_items uploads = ct_items_of(run, ct_uploads(run));
    for (size_t i = uploads.count; i-- > 0;) {
        const char *path = ct_text_of(uploads.values[i]).bytes;
        if (ct_same_text(ct_ctext(ct_file_name(path)), ct_text_of(name)))
            return ct_expect_kind(run, path, KIND_FILE, "find") ? path : NULL;
    }
    return ct_find_file(run, name);
}
