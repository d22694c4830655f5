/* A model's chat templates: compiling them, choosing one, and what is known of each. */
#include "ext/chat/template.h"

#include <stdlib.h>

#include "ext/chat/format/describe.h"
#include "ext/chat/format/expectation.h"

static ct_template *compile(ct_run *run, const ct_chat *chat, ct_value source) {
    return ct_compile(run, chat->name, source.as.bytes, size_of(source),
                      &(ct_options){.dialect = CT_DIALECT_CHAT});
}

static ct_value special_tokens(ct_run *run, ct_value config) {
    ct_value tokens = ct_map(run);
    ct_entries entries = ct_entries_of(run, config);
    for (const ct_entry *entry = entries.values; entry < entries.values + entries.count; entry++)
        if (!is_none(entry->value) &&
            (ct_names_token(entry->key) || string_is(entry->key, "additional_special_tokens")))
            ct_put(run, tokens, entry->key, entry->value);
    return tokens;
}

ct_chat *ct_chat_new(ct_run *run, const char *name, ct_value config) {
    if (ct_failed(config = ct_chat_config(run, config)))
        return NULL;
    size_t count = ct_entries_at(run, config, "chat_template").count;
    ct_chat *chat = calloc(1, sizeof *chat + count * sizeof(Variant));
    if (!chat || !(chat->name = strdup(name)) || !(chat->keeper = ct_run_like(run)) ||
        !is_given(chat->config = ct_copy_between(run, chat->keeper, config)) ||
        ct_failed(chat->tokens = special_tokens(chat->keeper, chat->config))) {
        ct_fail_memory(run);
        ct_chat_free(chat);
        return NULL;
    }
    ct_items added = ct_items_at(run, config, "added_tokens");
    for (size_t i = 0; i < added.count && !chat->knows_ids; i++)
        chat->knows_ids = is_given(ct_get(run, added.values[i], "id"));
    for (ct_entries sources = ct_entries_at(run, chat->config, "chat_template");
         chat->count < count; chat->count++) {
        ct_entry entry = sources.values[chat->count];
        chat->variants[chat->count] =
            (Variant){entry.key, entry.value, compile(run, chat, entry.value), NULL};
    }
    /* Among several, a broken one matters only when it is asked for. */
    if (count != 1 || chat->variants[0].compiled)
        return chat;
    ct_chat_free(chat);
    return NULL;
}

void ct_chat_free(ct_chat *chat) {
    if (!chat)
        return;
    for (Variant *variant = chat->variants; variant < chat->variants + chat->count; variant++) {
        const Study *study = variant->study;
        ct_template_release(variant->compiled);
        ct_run_free(study ? study->keeper : NULL);
    }
    ct_run_free(chat->keeper);
    free(chat->name);
    free(chat);
}

ct_value ct_chat_config_of(const ct_chat *chat) {
    return chat->config;
}

/* A request can name a template, but never bring its own. */
const Variant *ct_choose_variant(ct_run *run, const ct_chat *chat, ct_value variables) {
    ct_value name = ct_get(run, variables, "chat_template"),
             sources = ct_get(run, chat->config, "chat_template");
    if (chat->count == 0) {
        ct_fail_as(run, CT_ERROR_DATA, "this model has no chat template");
        ct_fail_in(run, chat->name, (ct_text){0}, 0);
        return NULL;
    }
    if (!is_given(name))
        name =
            is_given(ct_get(run, variables, "tools")) && is_given(ct_get(run, sources, "tool_use"))
                ? LITERAL("tool_use")
                : LITERAL("default");
    for (const Variant *variant = chat->variants; variant < chat->variants + chat->count;
         variant++) {
        if (!ct_equal(run, variant->name, name))
            continue;
        if (!variant->compiled)
            ct_template_release(compile(run, chat, variant->source)); /* for its error */
        return variant->compiled ? variant : NULL;
    }
    ct_value known = ct_to_json(run, ct_as_list(run, sources));
    const char *wanted = ct_to_cstring(run, name);
    if (wanted && !run->failed)
        ct_fail_as(run, CT_ERROR_NOT_FOUND,
                   "the model has no chat template named '%.80s'; it has %.*s", wanted,
                   STRING_ARGS(known));
    return NULL;
}

/* ---- Studying a template ---- */

static ct_value known_tokens(ct_run *run, ct_value turns, const char *key) {
    ct_items tokens = ct_items_at(run, turns, key);
    ct_value known = ct_list(run);
    for (size_t i = 0; i < tokens.count; i++)
        if (!string_is(tokens.values[i], UNKNOWN_EOS))
            ct_append(run, known, tokens.values[i]);
    return known;
}

/* The model's files know tokens that have no shape to tell them by. */
static void add_header_tokens(ct_run *run, Study *study, ct_value header) {
    ct_entries controls = ct_entries_of(run, study->control_tokens);
    for (size_t i = 0; i < controls.count; i++)
        if (find_text(header, controls.values[i].key))
            ct_add_once(run, study->turn_tokens, controls.values[i].key);
}

static Study *make_study(ct_run *run, const ct_chat *chat, const Variant *variant) {
    ct_run *keeper = ct_run_new(run->engine), *prober = ct_run_new(run->engine);
    Study *study = keeper && prober ? allocate(keeper, sizeof *study) : NULL;
    if (study) {
        ct_value description =
            ct_describe(prober, variant->compiled, variant->source, chat->tokens);
        *study =
            (Study){.keeper = keeper, .description = ct_copy_between(prober, keeper, description)};
        ct_value turns = ct_get(keeper, study->description, "turns");
        study->can = ct_read_abilities(keeper, ct_get(keeper, study->description, "can"));
        study->turn_tokens = known_tokens(keeper, turns, "tokens");
        study->stops = known_tokens(keeper, turns, "close");
        ct_find_control_tokens(keeper, study, chat);
        add_header_tokens(keeper, study, ct_string_at(keeper, turns, "open"));
        ct_find_starts(keeper, ct_items_of(keeper, study->turn_tokens), &study->turn_starts);
    }
    if (!study || prober->failed || keeper->failed) {
        study ? ct_fail_like(run, prober->failed ? prober : keeper) : (void)ct_fail_memory(run);
        ct_run_free(keeper);
        study = NULL;
    }
    ct_run_free(prober);
    return study;
}

/* Threads that come at once each make one, and all use the first that is finished. */
const Study *ct_study(ct_run *run, const ct_chat *chat, const Variant *variant) {
    Study *known = variant->study, *made = known ? NULL : make_study(run, chat, variant);
    if (!made)
        return known;
    if (atomic_compare_exchange_strong(&((Variant *)variant)->study, &known, made))
        return made;
    ct_run_free(made->keeper);
    return known;
}

ct_value ct_description_for(ct_run *run, const Request *request) {
    ct_value given = ct_get(run, request->arguments, "reply_format");
    ct_value derived = request->study ? request->study->description : ct_undefined();
    if (!is_given(given))
        return derived;
    if (!ct_is_mapping(given))
        return ct_fail_as(run, CT_ERROR_DATA, "a reply format must be a mapping, not %s",
                          ct_type_name(given));
    ct_value description = ct_map(run);
    put_all(run, description, derived);
    /* The template's layout is that of its own markers. */
    if (is_given(ct_get(run, given, "calls")) || is_given(ct_get(run, given, "reasoning")))
        ct_set(run, description, "layout", ct_map(run));
    put_all(run, description, given);
    return description;
}

ct_value ct_chat_describe(ct_run *run, const ct_chat *chat, ct_value arguments) {
    Request request = {.chat = chat, .arguments = arguments};
    run->failed |= ct_failed(arguments);
    if (!run->failed && (chat->count || !is_given(ct_get(run, arguments, "reply_format"))))
        request.variant = ct_choose_variant(run, chat, arguments);
    if (request.variant)
        request.study = ct_study(run, chat, request.variant);
    ct_value description = ct_map(run);
    if (!run->failed)
        put_all(run, description, ct_description_for(run, &request));
    ct_set(run, description, "token_ids", ct_token_ids(run, chat, description));
    return report_outcome(run) ? description : failure();
}

ct_value ct_chat_control_tokens(ct_run *run, const ct_chat *chat) {
    ct_value tokens = ct_map(run);
    for (const Variant *variant = chat->variants; variant < chat->variants + chat->count;
         variant++) {
        const Study *study = variant->compiled ? ct_study(run, chat, variant) : NULL;
        put_all(run, tokens, study ? study->control_tokens : ct_undefined());
    }
    tokens = ct_as_list(run, tokens);
    return report_outcome(run) ? tokens : failure();
}
