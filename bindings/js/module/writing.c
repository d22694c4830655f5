/* Writes values as messages to JavaScript. */
#include <stdlib.h>

#include "bindings/js/module/module.h"

enum {
    LARGEST_NUMBER = (1 << (31 - TAG_BITS)) - 1, /* that a value's first word can hold */
    DEEPEST = 1000,
};
/* JavaScript's numbers hold every integer up to this. */
static const int64_t largest_exact = ((int64_t)1 << 53) - 1;

static bool grow(Session *session, size_t needed) {
    size_t capacity = session->word_capacity * 2 + needed;
    uint64_t size = (uint64_t)capacity * sizeof *session->words;
    /* A list that shares its parts can stand for more values than memory holds. */
    if (size / 4 > session->engine->limits.memory && session->word_capacity) {
        ct_fail_limit(session->run, "the size of this value passes", session->engine->limits.memory,
                      "memory");
        return false;
    }
    int32_t *words = size <= INT32_MAX ? realloc(session->words, (size_t)size) : NULL;
    if (!words) {
        ct_fail_as(session->run, CT_ERROR_MEMORY, "out of memory");
        return false;
    }
    session->words = words;
    session->word_capacity = capacity;
    return true;
}

static bool put(Session *session, uint32_t word) {
    if (session->word_count == session->word_capacity && !grow(session, 64))
        return false;
    session->words[session->word_count++] = (int32_t)word;
    return true;
}

bool js_write_word(Session *session, Tag tag, int32_t number) {
    return put(session, (uint32_t)number << TAG_BITS | tag);
}

static bool write_double(Session *session, Tag tag, double number) {
    uint32_t halves[2];
    memcpy(halves, &number, sizeof number);
    return js_write_word(session, tag, 0) && put(session, halves[0]) && put(session, halves[1]);
}

static bool write_string(Session *session, ct_value string) {
    ct_text text = ct_text_of(string);
    if (text.length >> (32 - TAG_BITS))
        return !ct_failed(
            ct_fail(session->run, "a string of %zu bytes is too long for JavaScript", text.length));
    if (js_is_ascii(text))
        return js_write_word(session, TAG_ASCII, (int32_t)text.length) &&
               put(session, (uintptr_t)text.bytes);
    size_t most_words = text.length / 2 + 2;
    if (session->word_capacity - session->word_count < most_words && !grow(session, most_words))
        return false;
    size_t length = js_to_utf16(text, (uint16_t *)(session->words + session->word_count + 1));
    js_write_word(session, TAG_STRING, (int32_t)length);
    session->word_count += (length + 1) / 2;
    return true;
}

static bool write_digits(Session *session, ct_value integer) {
    ct_value digits = ct_to_string(session->run, integer);
    return !ct_failed(digits) && js_write_word(session, TAG_BIG_INTEGER, 0) &&
           write_string(session, digits);
}

static bool write_integer(Session *session, ct_value value) {
    int64_t integer = value.as.integer;
    if (integer >= -LARGEST_NUMBER && integer <= LARGEST_NUMBER)
        return js_write_word(session, TAG_SMALL_INTEGER, (int32_t)integer);
    if (integer >= -largest_exact && integer <= largest_exact)
        return write_double(session, TAG_INTEGER, (double)integer);
    return write_digits(session, value);
}

static bool write_value(Session *session, ct_value value, int depth);

static bool write_container(Session *session, ct_value value, int depth) {
    ct_run *run = session->run;
    if (js_index_of(value) >= 0)
        return js_write_word(session, TAG_OBJECT, js_index_of(value));
    if (depth > DEEPEST || (!ct_is_mapping(value) && !ct_is_iterable(value))) {
        ct_fail(run, "this %s cannot be passed to JavaScript", ct_type_name(value));
        return false;
    }
    /* Reading a lazy value may ask JavaScript for something, with a message of its own. That one is
     * written after the part of this one that is ready. */
    bool written;
    if (ct_is_mapping(value)) {
        ct_entries entries = ct_entries_of(run, value);
        written = js_write_word(session, TAG_MAP, 0);
        for (size_t i = 0; written && i < entries.count; i++)
            written = write_value(session, entries.values[i].key, depth + 1) &&
                      write_value(session, entries.values[i].value, depth + 1);
    } else {
        ct_items items = ct_items_of(run, value);
        written = js_write_word(session, TAG_LIST, 0);
        for (size_t i = 0; written && i < items.count; i++)
            written = write_value(session, items.values[i], depth + 1);
    }
    return written && !ct_has_failed(run) && js_write_word(session, TAG_END, 0);
}

static bool write_value(Session *session, ct_value value, int depth) {
    switch (ct_type_of(value)) {
    case CT_UNDEFINED:
        ct_truth(session->run, value); /* in strict mode, this fails */
        return !ct_has_failed(session->run) && js_write_word(session, TAG_UNDEFINED, 0);
    case CT_NONE:
        return js_write_word(session, TAG_NULL, 0);
    case CT_BOOLEAN:
        return js_write_word(session, TAG_BOOLEAN, (int32_t)value.as.integer);
    case CT_INTEGER:
        return write_integer(session, value);
    case CT_FLOAT:
        return write_double(session, TAG_FLOAT, value.as.real);
    case CT_BIG_INTEGER:
        return write_digits(session, value);
    case CT_STRING:
        return write_string(session, value);
    case CT_FAILED:
        return false;
    default:
        return write_container(session, value, depth);
    }
}

bool js_write(Session *session, ct_value value) {
    return write_value(session, value, 0);
}
