#include "runtime/text.h"

#include "cantrip_values.h"
#include "runtime/output.h"
#include "runtime/scan.h"
#include "runtime/unicode.h"

/* Shorter strings are scanned each time, so that they do not push a long one's bookmark out. */
enum {
    LONG_STRING = 256
};

ct_value ct_copy_string(ct_run *run, const char *bytes, size_t size) {
    char *copy = allocate(run, size);
    if (!copy)
        return failure();
    copy_bytes(copy, bytes, size);
    return make_string(copy, size, ct_scan_ascii(bytes, size) == size ? STRING_ASCII : 0);
}

ct_value ct_string(ct_run *run, const char *bytes, size_t length) {
    if (ct_scan_utf8(bytes, length) != length)
        return ct_fail_as(run, CT_ERROR_DATA, "the text is not valid UTF-8");
    return ct_copy_string(run, bytes, length);
}

ct_value ct_borrow_checked(ct_run *run, const char *bytes, size_t length) {
    if (length > UINT32_MAX)
        return ct_fail_as(run, CT_ERROR_LIMIT, "a string cannot be 4 GiB or longer");
    if (ct_scan_utf8(bytes, length) != length)
        return ct_fail_as(run, CT_ERROR_DATA, "the text is not valid UTF-8");
    return make_string(bytes, length, 0);
}

ct_value ct_mended_string(ct_run *run, const char *bytes, size_t length) {
    size_t valid = ct_scan_utf8(bytes, length);
    if (valid == length)
        return ct_copy_string(run, bytes, length);
    char *mended = allocate(run, valid + 3 * (length - valid)), *top = mended;
    if (!mended)
        return failure();
    for (size_t at = 0; at < length; at += valid + 1) {
        valid = ct_scan_utf8(bytes + at, length - at);
        top = mempcpy(top, bytes + at, valid);
        if (at + valid < length)
            top += utf8_encode(REPLACEMENT_CHARACTER, top);
    }
    return make_string(mended, (size_t)(top - mended), 0);
}

ct_value ct_cstring(ct_run *run, const char *text) {
    return ct_string(run, text, strlen(text));
}

ct_value ct_borrow(const char *bytes, size_t length, bool ascii) {
    return make_string(bytes ? bytes : "", length, ascii ? STRING_ASCII : 0);
}

ct_value ct_safe(ct_value string) {
    return is_string(string) ? with_flags(string, STRING_SAFE) : string;
}

bool ct_is_safe(ct_value value) {
    return is_safe(value);
}

bool ct_check_encoding(ct_run *run, const char *name, ct_text *file) {
    const ct_error_kind kind = CT_ERROR_DATA;
    const char *bytes = file->bytes;
    if (file->length >= 2 && (!memcmp(bytes, "\xff\xfe", 2) || !memcmp(bytes, "\xfe\xff", 2) ||
                              (file->length >= 4 && !bytes[0] == !bytes[2] &&
                               !bytes[1] == !bytes[3] && !bytes[0] != !bytes[1]))) {
        ct_fail_as(run, kind, "the file is UTF-16; save it as UTF-8");
        ct_error_place(run, name, (ct_text){0}, (Place){1, 1});
        return false;
    }
    if (file->length >= 3 && !memcmp(bytes, "\xef\xbb\xbf", 3))
        *file = (ct_text){bytes + 3, file->length - 3};
    size_t valid = ct_scan_utf8(file->bytes, file->length);
    if (valid == file->length)
        return true;
    ct_fail_as(
        run, kind,
        "invalid UTF-8 (byte 0x%02X); if the file is in GBK or another encoding, save it as UTF-8",
        (uint8_t)file->bytes[valid]);
    ct_fail_in(run, name, *file, valid);
    return false;
}

static Bookmark *bookmark_of(ct_run *run, ct_value string) {
    for (unsigned i = 0; i < run->bookmarks_made && i < BOOKMARK_COUNT; i++) {
        Bookmark *bookmark = &run->bookmarks[i];
        if (bookmark->string.as.bytes == string.as.bytes &&
            size_of(bookmark->string) == size_of(string))
            return bookmark;
    }
    Bookmark *bookmark = &run->bookmarks[run->bookmarks_made++ % BOOKMARK_COUNT];
    *bookmark = (Bookmark){.string = string};
    return bookmark;
}

/* Outside a render, a host may reuse the bytes of a string that it lent. */
static bool takes_bookmark(const ct_run *run, ct_value string) {
    return size_of(string) >= LONG_STRING && run->active;
}

size_t ct_count_string(ct_run *run, ct_value string) {
    Bookmark scratch = {0};
    Bookmark *bookmark = takes_bookmark(run, string) ? bookmark_of(run, string) : &scratch;
    if (!bookmark->length) {
        size_t rest = size_of(string) - bookmark->offset;
        spend_bytes(run, rest);
        bookmark->length =
            bookmark->index + ct_count_code_points(string.as.bytes + bookmark->offset, rest);
    }
    return bookmark->length;
}

const char *ct_seek_string(ct_run *run, ct_value string, size_t index) {
    if (index < LONG_STRING / 4 || !takes_bookmark(run, string))
        return string.as.bytes + ct_scan_code_points(string.as.bytes, size_of(string), &index);
    Bookmark *bookmark = bookmark_of(run, string);
    if (bookmark->length && index >= bookmark->length)
        return end_of(string);
    /* Near the end, the bookmark stays for a loop that reads from the front as well. */
    if (bookmark->length && bookmark->length - index < LONG_STRING / 4) {
        const char *at = end_of(string);
        for (size_t back = bookmark->length - index; back > 0; back--)
            utf8_previous(&at);
        return at;
    }
    if (index < bookmark->index - bookmark->index / 8)
        bookmark->index = bookmark->offset = 0;
    const char *at = string.as.bytes + bookmark->offset;
    if (index < bookmark->index)
        spend(run, bookmark->index - index);
    for (; bookmark->index > index; bookmark->index--)
        utf8_previous(&at);
    size_t left = index - bookmark->index;
    size_t passed = ct_scan_code_points(at, (size_t)(end_of(string) - at), &left);
    spend_bytes(run, passed);
    bookmark->index = index - left;
    bookmark->offset = (size_t)(at - string.as.bytes) + passed;
    return at + passed;
}

/* A joined string lies in a buffer with this record at its fixed end: before the bytes of one that
 * grows right, after those of one that grows left. Only the string that fills `used` may grow in
 * place; the shorter ones that share the buffer never see the new bytes. */
typedef struct Growth {
    uint32_t used, capacity;
} Growth;

static char *growth_address(ct_value string) {
    return string.head & STRING_GROWS_RIGHT ? (char *)string.as.bytes - sizeof(Growth)
                                            : (char *)end_of(string);
}

/* Finds room for the result, of `size` bytes, in the anchor's buffer or in a new one. `*buffer`
 * becomes the start of a new one. */
static ct_value make_room(ct_run *run, Concatenation *joined, size_t size, char **buffer) {
    ct_value anchor = joined->pieces[joined->anchor];
    bool rightward = joined->anchor == 0;
    uint64_t direction = rightward ? STRING_GROWS_RIGHT : STRING_GROWS_LEFT;
    Growth growth = {0};
    if (anchor.head & direction)
        memcpy(&growth, growth_address(anchor), sizeof growth);
    bool is_latest = growth.used > 0 && growth.used == size_of(anchor);
    joined->in_place &= is_latest && size <= growth.capacity;
    const char *bytes;
    if (joined->in_place) {
        bytes = rightward ? anchor.as.bytes : end_of(anchor) - size;
    } else {
        size_t capacity = is_latest && size < ct_memory_left(run) / 4 ? size * 2 : size;
        if (!(*buffer = allocate(run, capacity + sizeof growth)))
            return failure();
        growth.capacity = (uint32_t)capacity;
        bytes = rightward ? *buffer + sizeof growth : *buffer + capacity - size;
    }
    growth.used = (uint32_t)size;
    ct_value string = make_string(bytes, size, direction);
    memcpy(growth_address(string), &growth, sizeof growth);
    return string;
}

ct_value ct_concatenate(ct_run *run, const ct_value *strings, size_t count) {
    size_t size = 0;
    uint64_t all = STRING_ASCII, any = 0;
    for (size_t i = 0; i < count; i++) {
        size += size_of(strings[i]);
        all &= strings[i].head;
        any |= strings[i].head;
    }
    /* The longer end is the one that is being built up. */
    size_t anchor = size_of(strings[0]) >= size_of(strings[count - 1]) ? 0 : count - 1;
    Concatenation joined = {strings, count, anchor, true};
    if (UNLIKELY(any & STRING_MARKED))
        joined.in_place = size_of(strings[anchor]) &&
                          strings[anchor].head & (STRING_GROWS_RIGHT | STRING_GROWS_LEFT) &&
                          ct_ranges_fit(run, &joined);
    char *buffer = NULL;
    ct_value result = make_room(run, &joined, size, &buffer);
    if (ct_failed(result))
        return result;
    char *target = (char *)result.as.bytes;
    for (size_t i = 0; i < count; target += size_of(strings[i++]))
        if (!joined.in_place || i != anchor)
            copy_bytes(target, strings[i].as.bytes, size_of(strings[i]));
    if (UNLIKELY(any & STRING_MARKED) && !ct_join_ranges(run, &joined, buffer, result))
        return failure();
    return with_flags(result, all | (any & STRING_MARKED));
}
