#include "runtime/incoming.h"

#include "runtime/output.h"
#include "runtime/scan.h"
#include "runtime/unicode.h"

void ct_grow_text(ct_run *run, GrowingText *text, const char *bytes, size_t size) {
    if (text->count + size >= text->capacity) {
        size_t capacity = text->count * 2 + size + 64;
        char *grown = allocate(run, capacity);
        if (!grown)
            return;
        copy_bytes(grown, text->items, text->count);
        text->items = grown;
        text->capacity = capacity;
    }
    copy_bytes(text->items + text->count, bytes, size);
    text->items[text->count += size] = '\0';
}

static bool may_be_finished(const char *bytes, size_t size) {
    uint8_t lead = (uint8_t)bytes[0];
    size_t wanted = 1U + (lead >= 0xc0) + (lead >= 0xe0) + (lead >= 0xf0);
    return size < wanted && is_continuation(bytes[size - 1]) == (size > 1) &&
           (size < 3 || is_continuation(bytes[1]));
}

/* Keeps valid text, and a replacement for each bad byte. Gives how much waits for more. */
static size_t keep_checked(ct_run *run, Incoming *incoming, const char *bytes, size_t size,
                           bool is_last) {
    while (size > 0 && !run->failed) {
        size_t valid = ct_scan_utf8(bytes, size);
        if (valid == 0 && !is_last && may_be_finished(bytes, size))
            return size;
        size_t mark =
            !incoming->has_begun && valid >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
        incoming->has_begun = true;
        ct_grow_text(run, &incoming->text, valid ? bytes + mark : "\xef\xbf\xbd",
                     valid ? valid - mark : 3);
        bytes += valid ? valid : 1;
        size -= valid ? valid : 1;
    }
    return 0;
}

void ct_receive(ct_run *run, Incoming *incoming, const char *bytes, size_t size) {
    for (; incoming->unfinished_size && size > 0; bytes++, size--) {
        size_t held = incoming->unfinished_size;
        incoming->unfinished[held++] = *bytes;
        incoming->unfinished_size = keep_checked(run, incoming, incoming->unfinished, held, false);
        memmove(incoming->unfinished, incoming->unfinished + held - incoming->unfinished_size,
                incoming->unfinished_size);
    }
    if (size > 0) {
        incoming->unfinished_size = keep_checked(run, incoming, bytes, size, false);
        memcpy(incoming->unfinished, bytes + size - incoming->unfinished_size,
               incoming->unfinished_size);
    }
}

void ct_receive_end(ct_run *run, Incoming *incoming) {
    incoming->unfinished_size =
        keep_checked(run, incoming, incoming->unfinished, incoming->unfinished_size, true);
}
