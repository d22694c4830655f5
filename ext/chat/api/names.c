#include "ext/chat/api/names.h"

#include "runtime/hash.h"
#include "runtime/output.h"
#include "runtime/unicode.h"

enum {
    LONGEST_NAME = 64,
    HASH_IN_NAME = 6, /* letters and digits */
    NEW_ID_SIZE = 9,
    LONGEST_OPENAI_ID = 40,
    LONGEST_RESPONSES_ID = 64,
};

static bool is_name_character(char byte) {
    return is_ascii_alphanumeric(byte) || byte == '_' || byte == '-';
}

static bool has_only_name_characters(ct_value text) {
    for (const char *at = text.as.bytes; at < end_of(text); at++)
        if (!is_name_character(*at))
            return false;
    return size_of(text) > 0;
}

static void write_hash(ct_run *run, uint64_t hash, size_t size) {
    static const char digits[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
    for (size_t i = 0; i < size; i++, hash /= sizeof digits - 1)
        write_byte(run, digits[hash % (sizeof digits - 1)]);
}

static ct_value captured(ct_run *run, size_t start) {
    ct_value text = ct_capture(run, start, STRING_ASCII);
    return ct_failed(text) ? LITERAL("") : text;
}

ct_value ct_allowed_name(ct_run *run, ct_value name) {
    if (size_of(name) <= LONGEST_NAME && has_only_name_characters(name))
        return name;
    size_t start = output_size(run), room = LONGEST_NAME - HASH_IN_NAME - 1;
    for (const char *at = name.as.bytes; at < end_of(name) && room > 0; room--) {
        write_byte(run, is_name_character(*at) ? *at : '_');
        utf8_next(&at);
    }
    write_byte(run, '_');
    write_hash(run, hash_bytes(name.as.bytes, size_of(name), 0), HASH_IN_NAME);
    return captured(run, start);
}

bool ct_is_allowed_id(ct_api api, ct_value id) {
    if (api == CT_ANTHROPIC)
        return has_only_name_characters(id);
    size_t longest = api == CT_OPENAI ? LONGEST_OPENAI_ID : LONGEST_RESPONSES_ID;
    return size_of(id) > 0 && size_of(id) <= longest;
}

ct_value ct_new_call_id(ct_run *run, ct_value text, uint64_t number) {
    size_t start = output_size(run);
    write_hash(run, hash_bytes(text.as.bytes, size_of(text), number), NEW_ID_SIZE);
    return captured(run, start);
}
