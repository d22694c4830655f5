/* A model's chat templates and special tokens, from what a tokenizer_config.json holds. */
#include "ext/chat/template.h"

bool ct_names_token(ct_value key) {
    ct_value ending = LITERAL("_token");
    return is_string(key) && size_of(key) >= size_of(ending) &&
           same_bytes(end_of(key) - size_of(ending), ending.as.bytes, size_of(ending));
}

/* A token may be given as a record, with its text in `content`. */
static ct_value token_text(ct_run *run, ct_value token) {
    return ct_is_mapping(token) ? ct_get(run, token, "content") : token;
}

/* The special tokens that have no name. transformers 5 has them under a new key. */
static ct_items unnamed_tokens(ct_run *run, ct_value source) {
    ct_items tokens = ct_items_at(run, source, "extra_special_tokens");
    return tokens.count ? tokens : ct_items_at(run, source, "additional_special_tokens");
}

static void add_tokens(ct_run *run, ct_value config, ct_value source) {
    ct_entries entries = ct_is_mapping(source) ? ct_entries_of(run, source) : (ct_entries){0};
    for (size_t i = 0; i < entries.count; i++) {
        ct_entry entry = entries.values[i];
        if (ct_names_token(entry.key) &&
            (is_string(token_text(run, entry.value)) || is_none(entry.value)))
            ct_put(run, config, entry.key, token_text(run, entry.value));
    }
    ct_items unnamed = unnamed_tokens(run, source);
    if (unnamed.count == 0 && !ct_is_list(ct_get(run, source, "additional_special_tokens")))
        return;
    ct_value texts = ct_list(run);
    for (size_t i = 0; i < unnamed.count; i++)
        ct_append(run, texts, token_text(run, unnamed.values[i]));
    ct_set(run, config, "additional_special_tokens", texts);
}

/* One template, a list of `{name, template}`, or a mapping of them. */
static void add_templates(ct_run *run, ct_value templates, ct_value given) {
    if (ct_type_of(given) == CT_STRING)
        ct_set(run, templates, "default", given);
    ct_items items =
        ct_is_list(given) || ct_is_mapping(given) ? ct_items_of(run, given) : (ct_items){0};
    for (size_t i = 0; i < items.count; i++) {
        ct_value name = ct_is_list(given) ? ct_get(run, items.values[i], "name") : items.values[i];
        ct_value source = ct_is_list(given) ? ct_get(run, items.values[i], "template")
                                            : ct_item(run, given, name);
        if (ct_type_of(name) != CT_STRING || ct_type_of(source) != CT_STRING)
            ct_fail_as(run, CT_ERROR_DATA,
                       "each named chat template must have a name and a template, as text");
        ct_put(run, templates, name, source);
    }
}

/* ---- Added tokens ---- */

static ct_value flag_at(ct_run *run, ct_value token, const char *key) {
    return ct_truth(run, ct_get(run, token, key)) ? ct_boolean(true) : ct_undefined();
}

static ct_value token_record(ct_run *run, ct_value id, ct_value token) {
    return RECORD(run, "id", id, "content", ct_get(run, token, "content"), "special",
                  flag_at(run, token, "special"), "lstrip", flag_at(run, token, "lstrip"), "rstrip",
                  flag_at(run, token, "rstrip"), "normalized", flag_at(run, token, "normalized"),
                  "single_word", flag_at(run, token, "single_word"));
}

/* `tokens` has the records by their content. As in transformers, a token that is listed again keeps
 * its first id and takes the later flags. A record without an id counts only if there is no other.
 */
static void merge_token(ct_run *run, ct_value tokens, ct_value record) {
    ct_value content = ct_get(run, record, "content"), id = ct_get(run, record, "id");
    if (!is_string(content) || (is_given(id) && !is_type(id, CT_INTEGER))) {
        ct_fail_as(run, CT_ERROR_DATA, "each added token must have an id and its content");
        return;
    }
    ct_value earlier = ct_item(run, tokens, content);
    if (is_given(earlier) && !is_given(id))
        return;
    if (is_given(earlier) && is_given(ct_get(run, earlier, "id")))
        ct_set(run, record, "id", ct_get(run, earlier, "id"));
    ct_put(run, tokens, content, record);
}

static void merge_decoder(ct_run *run, ct_value tokens, ct_entries decoder) {
    for (size_t i = 0; i < decoder.count && !run->failed; i++) {
        ct_value key = decoder.values[i].key, token = decoder.values[i].value;
        ct_value id = is_string(key) ? ct_parse_integer(run, key.as.bytes, size_of(key)) : key;
        ct_value record = token_record(run, is_given(id) ? id : key, token);
        if (!is_given(ct_get(run, token, "normalized")) &&
            !is_given(ct_get(run, record, "special")))
            ct_set(run, record, "normalized", ct_boolean(true));
        merge_token(run, tokens, record);
    }
}

/* A special token, such as `eos_token`, may be a record with flags that no list has. */
static void merge_special_token(ct_run *run, ct_value tokens, ct_value token) {
    if (!ct_is_mapping(token) || !is_string(ct_get(run, token, "content")))
        return;
    ct_value record = token_record(run, ct_undefined(), token);
    ct_set(run, record, "special", ct_boolean(true));
    bool has_other_flags = ct_length(run, record) > 2;
    if (has_other_flags)
        merge_token(run, tokens, record);
}

/* tokenizer.json has them as a list, and tokenizer_config.json by id. */
static void add_added_tokens(ct_run *run, ct_value config, ct_value source) {
    ct_value tokens = ct_map(run);
    ct_items listed = ct_items_at(run, source, "added_tokens");
    for (size_t i = 0; i < listed.count; i++)
        merge_token(run, tokens,
                    token_record(run, ct_get(run, listed.values[i], "id"), listed.values[i]));
    merge_decoder(run, tokens, ct_entries_at(run, source, "added_tokens_decoder"));
    ct_entries named = ct_is_mapping(source) ? ct_entries_of(run, source) : (ct_entries){0};
    for (size_t i = 0; i < named.count; i++)
        if (ct_names_token(named.values[i].key))
            merge_special_token(run, tokens, named.values[i].value);
    ct_items unnamed = unnamed_tokens(run, source);
    for (size_t i = 0; i < unnamed.count; i++)
        merge_special_token(run, tokens, unnamed.values[i]);

    ct_entries merged = run->failed ? (ct_entries){0} : ct_entries_of(run, tokens);
    ct_value records = ct_list(run);
    for (size_t i = 0; i < merged.count; i++)
        ct_append(run, records, merged.values[i].value);
    if (merged.count)
        ct_set(run, config, "added_tokens", records);
}

/* ---- The whole ---- */

/* What a front end needs to pad and truncate as transformers does. A model that has no greatest
 * length gives one that is too large for an integer, which is left out. */
static void add_settings(ct_run *run, ct_value config, ct_value source) {
    static const struct {
        const char *key;
        ct_type type;
    } settings[] = {{"tokenizer_class", CT_STRING},
                    {"model_max_length", CT_INTEGER},
                    {"padding_side", CT_STRING},
                    {"truncation_side", CT_STRING}};
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        ct_value value = ct_get(run, source, settings[i].key);
        if (ct_type_of(value) == settings[i].type)
            ct_set(run, config, settings[i].key, value);
    }
    if (ct_is_list(ct_get(run, source, "model_input_names")))
        ct_set(run, config, "model_input_names", ct_get(run, source, "model_input_names"));
}

ct_value ct_chat_config(ct_run *run, ct_value source) {
    ct_value config = ct_map(run), templates = ct_map(run);
    if (ct_failed(source))
        return source;
    ct_set(run, config, "chat_template", templates);
    add_templates(run, templates, ct_get(run, source, "chat_template"));
    add_tokens(run, config, source);
    add_tokens(run, config, ct_get(run, source, "extra_special_tokens"));
    add_tokens(run, config, ct_get(run, source, "model_specific_special_tokens"));
    add_added_tokens(run, config, source);
    add_settings(run, config, source);
    return ct_has_failed(run) ? failure() : config;
}
