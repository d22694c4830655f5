#include "ext/chat/api/media.h"

#include "runtime/output.h"
#include "runtime/text.h"
#include "runtime/unicode.h"

enum {
    SIGNATURE_SIZE = 12, /* enough of a file's first bytes to tell its type */
    NO_DIGIT = 64,
};

static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/* ---- Base64 ---- */

static bool write_base64(ct_run *run, ct_text bytes) {
    if (!output_reserve(run, (bytes.length + 2) / 3 * 4))
        return false;
    char *target = run->output.top;
    for (size_t at = 0; at < bytes.length; at += 3) {
        uint32_t group = 0;
        for (size_t i = 0; i < 3; i++)
            group = group << 8 | (at + i < bytes.length ? (uint8_t)bytes.bytes[at + i] : 0U);
        for (size_t i = 0; i < 4; i++)
            *target++ = at + i <= bytes.length ? digits[group >> (18 - 6 * i) & 63] : '=';
    }
    run->output.top = target;
    return true;
}

static unsigned value_of_digit(char digit) {
    if (is_ascii_letter(digit))
        return (unsigned)(digit <= 'Z' ? digit - 'A' : digit - 'a' + 26);
    if (is_ascii_digit(digit))
        return (unsigned)(digit - '0' + 52);
    if (digit == '+')
        return 62;
    return digit == '/' ? 63 : NO_DIGIT;
}

/* Decodes up to `room` bytes, and gives their number. It passes over line breaks and padding. */
static size_t read_base64(ct_value data, char *target, size_t room) {
    size_t size = 0;
    unsigned group = 0, bits = 0;
    for (const char *at = data.as.bytes; at < end_of(data) && size < room; at++) {
        unsigned value = value_of_digit(*at);
        if (value == NO_DIGIT)
            continue;
        group = group << 6 | value;
        bits += 6;
        if (bits >= 8) {
            bits -= 8;
            target[size++] = (char)(group >> bits);
        }
    }
    return size;
}

/* ---- Types ---- */

/* The type that a file's first bytes show; undefined if they show none. */
static ct_value type_of_bytes(ct_text bytes) {
    if (ct_text_starts_with(bytes, "\x89PNG"))
        return LITERAL("image/png");
    if (ct_text_starts_with(bytes, "\xff\xd8\xff"))
        return LITERAL("image/jpeg");
    if (ct_text_starts_with(bytes, "GIF87a") || ct_text_starts_with(bytes, "GIF89a"))
        return LITERAL("image/gif");
    if (bytes.length >= SIGNATURE_SIZE && ct_text_starts_with(bytes, "RIFF") &&
        memcmp(bytes.bytes + 8, "WEBP", 4) == 0)
        return LITERAL("image/webp");
    return ct_text_starts_with(bytes, "%PDF-") ? LITERAL("application/pdf") : ct_undefined();
}

/* A type in lower case, and without parameters such as `;charset=utf-8`. */
static ct_value bare_type(ct_run *run, ct_value type) {
    if (!ct_is_nonempty_string(type))
        return ct_undefined();
    size_t start = output_size(run);
    for (const char *at = type.as.bytes; at < end_of(type) && *at != ';'; at++)
        write_byte(run, (char)(is_ascii_letter(*at) ? *at | 0x20 : *at));
    type = ct_capture(run, start, 0);
    return string_is(type, "image/jpg") ? LITERAL("image/jpeg") : type;
}

Media ct_media_of_data(ct_run *run, ct_value data, ct_value type) {
    if (!is_string(data))
        return (Media){0};
    char signature[SIGNATURE_SIZE];
    ct_value shown =
        type_of_bytes((ct_text){signature, read_base64(data, signature, sizeof signature)});
    return (Media){.data = data, .type = is_given(shown) ? shown : bare_type(run, type)};
}

Media ct_media_of_url(ct_run *run, ct_value url) {
    const ct_value scheme = LITERAL("data:"), encoding = LITERAL(";base64,");
    const char *split =
        has_prefix(url, "data:") ? ct_search(run, url.as.bytes, end_of(url), encoding) : NULL;
    if (!split)
        return (Media){.url = ct_is_nonempty_string(url) ? url : ct_undefined()};
    ct_value type = substring(url, url.as.bytes + size_of(scheme), split);
    Media media =
        ct_media_of_data(run, substring(url, split + size_of(encoding), end_of(url)), type);
    if (is_string(media.type) && same_string(media.type, type))
        media.url = url;
    return media;
}

ct_value ct_url_of_media(ct_run *run, const Media *media) {
    if (is_string(media->url) || !is_string(media->data) || run->failed)
        return media->url;
    const ct_value pieces[] = {LITERAL("data:"),
                               given_or(media->type, LITERAL("application/octet-stream")),
                               LITERAL(";base64,"), media->data};
    return ct_concatenate(run, pieces, COUNT_OF(pieces));
}

ct_value ct_text_of_media(ct_run *run, const Media *media) {
    if (!is_string(media->data) || string_is(media->type, "application/pdf") ||
        is_picture_type(media->type) || run->failed)
        return ct_undefined();
    char *bytes = allocate(run, size_of(media->data) + 1);
    size_t size = bytes ? read_base64(media->data, bytes, size_of(media->data)) : 0;
    if (!bytes || memchr(bytes, '\0', size))
        return ct_undefined();
    size_t mark = ct_text_starts_with((ct_text){bytes, size}, "\xef\xbb\xbf") ? 3 : 0;
    ct_value text = ct_borrow_checked(run, bytes + mark, size - mark);
    if (run->failed && is_recoverable(run))
        ct_recover(run);
    return is_string(text) ? text : ct_undefined();
}

ct_value ct_picture_url(ct_run *run, const char *bytes, size_t length) {
    ct_value type = type_of_bytes((ct_text){bytes, length});
    if (!is_picture_type(type))
        return ct_undefined();
    size_t start = output_size(run);
    ct_write_format(run, "data:%.*s;base64,", STRING_ARGS(type));
    write_base64(run, (ct_text){bytes, length});
    return ct_capture(run, start, STRING_ASCII);
}
