/* Which of a model's tokens are control tokens, which only its template may write. */
#include "ext/chat/format/markers.h"
#include "ext/chat/template.h"

static void add_size(ct_run *run, Study *study, size_t size) {
    size_t position = 0, count = study->control_sizes.count;
    while (position < count && study->control_sizes.items[position] > size)
        position++;
    if ((position < count && study->control_sizes.items[position] == size) ||
        !PUSH(run, study->control_sizes, 0))
        return;
    size_t *sizes = study->control_sizes.items;
    memmove(sizes + position + 1, sizes + position, (count - position) * sizeof *sizes);
    sizes[position] = size;
}

static void add_control_token(ct_run *run, Study *study, ct_value record) {
    ct_value text = ct_string_at(run, record, "content"), id = ct_get(run, record, "id");
    if (is_blank(text) || !ct_put(run, study->control_tokens, text, record))
        return;
    study->starts_control[(uint8_t)*text.as.bytes] = true;
    study->ends_control[(uint8_t)end_of(text)[-1]] = true;
    add_size(run, study, size_of(text));
    if (!is_given(id))
        return;
    uint32_t bit = (uint32_t)id.as.integer % ID_FILTER_SIZE;
    study->id_filter[bit / 8] |= 1 << bit % 8;
    ct_put(run, study->control_texts, id, text);
}

/* The set of the tokens that the configuration calls special, such as its `eos_token`. */
static ct_value special_texts(ct_run *run, const ct_chat *chat) {
    ct_value texts = ct_map(run);
    ct_entries named = ct_entries_of(run, chat->tokens);
    for (size_t i = 0; i < named.count; i++)
        if (is_string(named.values[i].value))
            ct_put(run, texts, named.values[i].value, ct_none());
    ct_items unnamed = ct_items_at(run, chat->tokens, "additional_special_tokens");
    for (size_t i = 0; i < unnamed.count; i++)
        if (is_string(unnamed.values[i]))
            ct_put(run, texts, unnamed.values[i], ct_none());
    return texts;
}

/* A model's templates share one tokenizer, so a token that any of them names counts for all. */
static bool is_in_a_template(const ct_chat *chat, ct_value text) {
    for (size_t i = 0; i < chat->count; i++)
        if (find_text(chat->variants[i].source, text))
            return true;
    return false;
}

/* Adds tokens that the model's files give no record of, and so no id. */
static void add_unlisted(ct_run *run, Study *study, ct_items texts) {
    for (size_t i = 0; i < texts.count; i++)
        if (is_undefined(ct_item(run, study->control_tokens, texts.values[i])))
            add_control_token(run, study, RECORD(run, "content", texts.values[i]));
}

void ct_find_control_tokens(ct_run *run, Study *study, const ct_chat *chat) {
    ct_items added = ct_items_at(run, chat->config, "added_tokens");
    ct_value special = special_texts(run, chat);
    study->control_tokens = ct_map(run);
    study->control_texts = ct_map(run);
    for (size_t i = 0; i < added.count; i++) {
        ct_value text = ct_string_at(run, added.values[i], "content");
        /* A template that splices a role into a token shows that token only in its turns. */
        if (ct_truth(run, ct_get(run, added.values[i], "special")) ||
            ct_contains(run, special, text) || is_in_a_template(chat, text) ||
            ct_contains(run, study->turn_tokens, text))
            add_control_token(run, study, added.values[i]);
    }
    /* Where the files list no tokens, those that the template shows stand in. */
    if (!chat->knows_ids)
        add_unlisted(run, study, ct_items_of(run, study->turn_tokens));
    add_unlisted(run, study, ct_items_of(run, special));
}
