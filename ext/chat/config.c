/* A model's chat templates and special tokens, from what a tokenizer_config.json holds. */
#include "cantrip_chat.h"
#include "runtime/access.h"

static bool names_token(ct_value key) {
    ct_value ending = LITERAL("_token");
    return is_string(key) && size_of(key) >= size_of(ending) &&
           same_bytes(end_of(key) - size_of(ending), ending.as.bytes, size_of(ending));
}

/* A token may be given as a record, with its text in `content`. */
static ct_value token_text(ct_run *run, ct_value token) {
    return ct_is_mapping(token) ? ct_get(run, token, "content") : token;
}

static void add_tokens(ct_run *run, ct_value config, ct_value source) {
    ct_entries entries = ct_is_mapping(source) ? ct_entries_of(run, source) : (ct_entries){0};
    for (const ct_entry *entry = entries.values; entry && entry < entries.values + entries.count;
         entry++) {
        if (names_token(entry->key) &&
            (is_string(token_text(run, entry->value)) || is_none(entry->value))) {
            ct_put(run, config, entry->key, token_text(run, entry->value));
        } else if (string_is(entry->key, "additional_special_tokens") && ct_is_list(entry->value)) {
            ct_items tokens = ct_items_of(run, entry->value);
            ct_value texts = ct_list(run);
            for (size_t i = 0; i < tokens.count; i++)
                ct_append(run, texts, token_text(run, tokens.values[i]));
            ct_put(run, config, entry->key, texts);
        }
    }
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

static ct_value flag_at(ct_run *run, ct_value token, const char *key) {
    return ct_truth(run, ct_get(run, token, key)) ? ct_boolean(true) : ct_undefined();
}

static void add_added_token(ct_run *run, ct_value tokens, ct_value id, ct_value token) {
    ct_value content = ct_get(run, token, "content");
    id = is_string(id) ? ct_parse_integer(run, id.as.bytes, size_of(id)) : id;
    if (!is_type(id, CT_INTEGER) || !is_string(content))
        ct_fail_as(run, CT_ERROR_DATA, "each added token must have an id and its content");
    ct_append(run, tokens,
              RECORD(run, "id", id, "content", content, "special", flag_at(run, token, "special"),
                     "lstrip", flag_at(run, token, "lstrip"), "rstrip",
                     flag_at(run, token, "rstrip")));
}

/* tokenizer_config.json has them by id, and tokenizer.json as a list. */
static void add_added_tokens(ct_run *run, ct_value config, ct_value source) {
    ct_entries by_id = ct_entries_at(run, source, "added_tokens_decoder");
    ct_items listed = ct_items_at(run, source, "added_tokens");
    ct_value tokens = ct_list(run);
    for (size_t i = 0; i < listed.count; i++)
        add_added_token(run, tokens, ct_get(run, listed.values[i], "id"), listed.values[i]);
    for (size_t i = 0; i < by_id.count && listed.count == 0; i++)
        add_added_token(run, tokens, by_id.values[i].key, by_id.values[i].value);
    if (listed.count || by_id.count)
        ct_set(run, config, "added_tokens", tokens);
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
    if (is_string(ct_get(run, source, "tokenizer_class")))
        ct_set(run, config, "tokenizer_class", ct_get(run, source, "tokenizer_class"));
    return ct_has_failed(run) ? failure() : config;
}
