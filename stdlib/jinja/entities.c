#include "stdlib/jinja/entities.h"

#include <stdlib.h>

#include "runtime/unicode.h"

enum {
    LONGEST_NAME = 32,
    LONGEST_BARE_NAME = 6, /* of the old ones that need no semicolon */
    SEARCH_STEPS = 24,
};

static int order_names(const void *name, const void *offset) {
    return strcmp(name, (const char *)ct_entity_records + *(const uint16_t *)offset);
}

static bool write_entity(ct_run *run, const char *start, size_t size) {
    char name[LONGEST_NAME + 2];
    memcpy(name, start, size);
    name[size] = '\0';
    const uint16_t *offset =
        bsearch(name, ct_entity_offsets, ct_entity_count, sizeof *offset, order_names);
    return spend(run, SEARCH_STEPS) && offset &&
           write_text(run, (const char *)ct_entity_records + *offset + size + 1);
}

/* These two get what follows the `&`. They give the bytes that they resolved, or 0. */

static size_t write_named(ct_run *run, const char *start, size_t available) {
    size_t size = 0;
    while (size < available && size < LONGEST_NAME && digit_value(start[size]) < 36)
        size++;
    if (size < available && start[size] == ';' && write_entity(run, start, size + 1))
        return size + 1;
    for (size = size < LONGEST_BARE_NAME ? size : LONGEST_BARE_NAME; size > 1; size--)
        if (write_entity(run, start, size))
            return size;
    return 0;
}

/* Control characters and noncharacters resolve to nothing. */
static bool is_dropped(int32_t code) {
    if (code < ' ')
        return code != '\t' && code != '\n' && code != '\f' && code != '\r';
    return code == 0x7f || (code >= 0xfdd0 && code <= 0xfdef) || (code & 0xfffe) == 0xfffe;
}

static size_t write_numbered(ct_run *run, const char *start, size_t available) {
    int base = available > 1 && (start[1] == 'x' || start[1] == 'X') ? 16 : 10;
    size_t first = base == 16 ? 2 : 1, size = first;
    int32_t code = 0;
    for (; size < available && digit_value(start[size]) < base; size++)
        if (code <= LAST_CODE_POINT)
            code = code * base + digit_value(start[size]);
    if (size == first)
        return 0;
    if (code == 0 || code > LAST_CODE_POINT || is_surrogate(code))
        code = REPLACEMENT_CHARACTER;
    if (!is_dropped(code))
        ct_write_code_point(run, code >= 0x80 && code < 0xa0 ? ct_windows_1252[code - 0x80] : code);
    return size + (size < available && start[size] == ';');
}

void ct_write_unescaped(ct_run *run, ct_value text) {
    const char *at = text.as.bytes, *end = end_of(text), *ampersand;
    while ((ampersand = memchr(at, '&', (size_t)(end - at))) && spend(run, 4)) {
        write_bytes(run, at, (size_t)(ampersand - at));
        at = ampersand + 1;
        size_t size =
            (at < end && *at == '#' ? write_numbered : write_named)(run, at, (size_t)(end - at));
        if (size == 0)
            write_byte(run, '&');
        at += size;
    }
    write_bytes(run, at, (size_t)(end - at));
}
