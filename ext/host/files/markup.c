#include "ext/host/files/markup.h"

#include <string.h>

bool ct_is_one_line(ct_text body) {
    return body.length > 0 && !memchr(body.bytes, '\n', body.length);
}

bool ct_has_select_tag(ct_text body) {
    static const char tag[] = "<select";
    return body.length > 0 && memmem(body.bytes, body.length, tag, strlen(tag));
}

/* `tag` is in lower case, and the text may be in either. */
static bool has_tag_at(ct_text text, size_t at, const char *tag) {
    for (; *tag && at < text.length; tag++, at++) {
        bool is_capital = text.bytes[at] >= 'A' && text.bytes[at] <= 'Z';
        if (text.bytes[at] + (is_capital ? 'a' - 'A' : 0) != *tag)
            return false;
    }
    return *tag == '\0';
}

/* HTML's own <picture> starts with an <img>, or holds a <source>. */
bool ct_is_picture_source(ct_text body) {
    size_t at = 0;
    while (at < body.length && (unsigned char)body.bytes[at] <= ' ')
        at++;
    if (has_tag_at(body, at, "<img"))
        return false;
    while (at < body.length && !has_tag_at(body, at, "<source"))
        at++;
    return at == body.length;
}

ct_value ct_keep_file_tag(ct_run *run, const ct_value *args) {
    ct_write(run, "<file>", strlen("<file>"));
    ct_write_value(run, args[0]);
    return ct_write(run, "</file>", strlen("</file>")) ? ct_written() : ct_bare(CT_FAILED);
}
