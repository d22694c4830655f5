/* Markdown links and images. Paths are escaped, so that a file's name cannot inject Markdown. */
#include <stdio.h>

#include "ext/host/files/paths.h"

static bool is_among(char byte, const char *set) {
    return byte && strchr(set, byte);
}

/* Non-ASCII text is not encoded: browsers and Markdown accept it, and it stays readable. */
static bool is_plain_in_address(char byte) {
    return (byte & 0x80) || (byte >= '0' && byte <= '9') ||
           ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z') || is_among(byte, "-._~/");
}

static char *write_address(char *end, const char *base, const char *path) {
    if (*base) {
        end = stpcpy(end, base);
        if (end[-1] != '/')
            *end++ = '/';
    }
    for (const char *at = path; *at; at++) {
        if (!is_plain_in_address(*at))
            end += sprintf(end, "%%%02X", (unsigned)*at);
        else if (*at != '/' || end[-1] != '/') /* a leading // would name a host */
            *end++ = *at;
    }
    return end;
}

static char *write_label(char *end, const char *label) {
    for (const char *at = label; *at; at++) {
        if (is_among(*at, "\\[]<>`*_&~$|"))
            *end++ = '\\';
        *end++ = *at;
    }
    return end;
}

static ct_value markdown(ct_run *run, const char *opener, const char *label, const char *path) {
    const char *base = ct_host_of(run)->link_base ? ct_host_of(run)->link_base : "";
    if (*base && (strncmp(path, "../", 3) == 0 || strstr(path, "/../")))
        return ct_fail(run, "the path '%s' holds '..'; give one from the root", path);
    char *text =
        ct_allocate(run, sizeof "![](/)" + 2 * strlen(label) + strlen(base) + 3 * strlen(path));
    if (!text)
        return ct_bare(CT_FAILED);
    char *end = stpcpy(write_label(stpcpy(text, opener), label), "](");
    stpcpy(write_address(end, base, path), ")");
    return ct_cstring(run, text);
}

ct_value ct_file_link(ct_run *run, const char *path) {
    return path ? markdown(run, "[", ct_file_name(path), path) : ct_bare(CT_FAILED);
}

ct_value ct_file_image(ct_run *run, const char *path) {
    return path ? markdown(run, "![", ct_in_language(run, "图片", "image"), path)
                : ct_bare(CT_FAILED);
}

bool ct_file_event(ct_run *run, const char *type, const char *path) {
    return path && ct_event(run, type, "path", ct_cstring(run, path), NULL);
}
