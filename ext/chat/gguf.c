/* The chat templates and special tokens in a GGUF file's metadata. Tensors are never read. */
#include "cantrip_chat.h"
#include "runtime/value.h"

enum {
    TYPE_STRING = 8,
    TYPE_ARRAY = 9,
    TYPE_COUNT = 13,
    DEEPEST_ARRAY = 8
};

static const uint8_t type_sizes[TYPE_COUNT] = {1, 1, 2, 2, 4, 4, 4, 1, 0, 0, 8, 8, 8};

/* The format has two spellings of "separator". */
static const char *const token_keys[][2] = {
    {"bos", "bos_token"},     {"eos", "eos_token"},       {"unknown", "unk_token"},
    {"padding", "pad_token"}, {"seperator", "sep_token"}, {"separator", "sep_token"},
    {"cls", "cls_token"},     {"mask", "mask_token"},
};

typedef struct Reader {
    ct_run *run;
    const char *at, *end;
} Reader;

static const char *take(Reader *reader, uint64_t size) {
    if (size > (uint64_t)(reader->end - reader->at))
        ct_fail_as(reader->run, CT_ERROR_DATA, "the GGUF metadata is cut short");
    if (ct_has_failed(reader->run))
        return NULL;
    reader->at += size;
    return reader->at - size;
}

static uint64_t take_number(Reader *reader, size_t size) {
    uint64_t number = 0;
    const char *bytes = take(reader, size);
    if (bytes)
        memcpy(&number, bytes, size);
    return number;
}

static ct_text take_string(Reader *reader) {
    uint64_t length = take_number(reader, 8);
    const char *bytes = take(reader, length);
    return bytes ? (ct_text){bytes, length} : (ct_text){"", 0};
}

static void skip_values(Reader *reader, uint64_t type, uint64_t count, int depth) {
    if (type >= TYPE_COUNT || depth > DEEPEST_ARRAY) {
        ct_fail_as(reader->run, CT_ERROR_DATA, "the GGUF metadata has a value of an unknown type");
    } else if (type_sizes[type]) {
        take(reader, count > UINT64_MAX / 8 ? UINT64_MAX : count * type_sizes[type]);
        return;
    }
    for (; count > 0 && !ct_has_failed(reader->run); count--) {
        uint64_t item_type = type == TYPE_ARRAY ? take_number(reader, 4) : 0;
        skip_values(reader, item_type, take_number(reader, 8), depth + (type == TYPE_ARRAY));
    }
}

/* Steps past a prefix of the key, if it has that. */
static bool take_prefix(ct_text *key, const char *prefix) {
    size_t length = strlen(prefix);
    if (key->length < length || memcmp(key->bytes, prefix, length) != 0)
        return false;
    *key = (ct_text){key->bytes + length, key->length - length};
    return true;
}

typedef struct Metadata {
    ct_value templates;
    Reader tokens; /* at the array of all tokens */
    Reader types;  /* at the array of their types; without a run if there is none */
    uint64_t token_count;
    uint64_t ids[COUNT_OF(token_keys)]; /* each plus one; 0 if it is not given */
} Metadata;

static void read_entry(Reader *reader, Metadata *metadata) {
    ct_run *run = reader->run;
    ct_text key = take_string(reader);
    uint64_t type = take_number(reader, 4);
    Reader value = *reader;
    skip_values(reader, type, 1, 0);
    if (ct_has_failed(run) || !take_prefix(&key, "tokenizer."))
        return;
    if (type == TYPE_STRING && take_prefix(&key, "chat_template") &&
        (key.length == 0 || take_prefix(&key, "."))) {
        ct_text source = take_string(&value);
        ct_put(run, metadata->templates,
               key.length ? ct_string(run, key.bytes, key.length) : LITERAL("default"),
               ct_string(run, source.bytes, source.length));
    } else if (type == TYPE_ARRAY && take_prefix(&key, "ggml.tokens") && key.length == 0 &&
               take_number(&value, 4) == TYPE_STRING) {
        metadata->token_count = take_number(&value, 8);
        metadata->tokens = value;
    } else if (type == TYPE_ARRAY && key.length == strlen("ggml.token_type") &&
               take_prefix(&key, "ggml.token_type") &&
               type_sizes[take_number(&value, 4) % TYPE_COUNT] == sizeof(uint32_t)) {
        uint64_t count = take_number(&value, 8);
        metadata->types = (Reader){run, value.at, value.at + count * sizeof(uint32_t)};
    } else if (type_sizes[type] && take_prefix(&key, "ggml.")) {
        for (size_t i = 0; i < COUNT_OF(token_keys); i++) {
            ct_text rest = key;
            if (take_prefix(&rest, token_keys[i][0]) && take_prefix(&rest, "_token_id") &&
                rest.length == 0)
                metadata->ids[i] = take_number(&value, type_sizes[type]) + 1;
        }
    }
}

static ct_value added_tokens(ct_run *run, Metadata metadata) {
    enum {
        UNKNOWN = 2,
        CONTROL = 3,
        USER_DEFINED = 4
    };
    ct_value tokens = ct_list(run);
    for (uint64_t id = 0;
         id < metadata.token_count && metadata.types.at < metadata.types.end && !ct_has_failed(run);
         id++) {
        ct_text text = take_string(&metadata.tokens);
        uint64_t type = take_number(&metadata.types, sizeof(uint32_t));
        if (type < UNKNOWN || type > USER_DEFINED)
            continue;
        ct_value token = ct_map(run);
        ct_set(run, token, "id", ct_integer((int64_t)id));
        ct_set(run, token, "content", ct_mended_string(run, text.bytes, text.length));
        ct_set(run, token, "special", ct_boolean(type <= CONTROL));
        ct_append(run, tokens, token);
    }
    return tokens;
}

ct_value ct_parse_gguf(ct_run *run, const char *name, const char *bytes, size_t length) {
    Reader reader = {run, bytes, bytes + length};
    Metadata metadata = {.templates = ct_map(run)};
    if (length < 4 || memcmp(take(&reader, 4) ? bytes : "GGUF", "GGUF", 4) != 0)
        ct_fail_as(run, CT_ERROR_DATA, "this is not a GGUF file");
    uint64_t version = take_number(&reader, 4);
    if (version != 2 && version != 3)
        ct_fail_as(run, CT_ERROR_DATA, "only little-endian GGUF of versions 2 and 3 can be read");
    take(&reader, 8);
    for (uint64_t count = take_number(&reader, 8); count > 0 && !ct_has_failed(run); count--)
        read_entry(&reader, &metadata);
    ct_value config = ct_map(run);
    ct_set(run, config, "chat_template", metadata.templates);
    ct_set(run, config, "added_tokens", added_tokens(run, metadata));
    for (size_t i = 0; i < COUNT_OF(token_keys) && !ct_has_failed(run); i++) {
        if (metadata.ids[i] == 0 || metadata.ids[i] > metadata.token_count)
            continue;
        Reader tokens = metadata.tokens;
        skip_values(&tokens, TYPE_STRING, metadata.ids[i] - 1, 0);
        ct_text token = take_string(&tokens);
        ct_set(run, config, token_keys[i][1], ct_mended_string(run, token.bytes, token.length));
    }
    if (!ct_has_failed(run))
        return config;
    ct_fail_in(run, name, (ct_text){0}, 0);
    return ct_bare(CT_FAILED);
}
