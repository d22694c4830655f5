#include "ext/chat/api/kept.h"

#include "ext/chat/messages.h"

#define TEXT_KEY "$text"
#define CALL_KEY "$call"

static ct_value range_value(ct_run *run, TextRange range) {
    const ct_value ends[] = {ct_integer((int64_t)range.start), ct_integer((int64_t)range.end)};
    return ct_list_of(run, ends, COUNT_OF(ends), FLAVOR_LIST);
}

void ct_refer_to_text(ct_run *run, ct_value block, TextRange range) {
    ct_set(run, block, TEXT_KEY, range_value(run, range));
}

void ct_refer_to_call(ct_run *run, ct_value block, size_t position) {
    ct_set(run, block, CALL_KEY, ct_integer((int64_t)position));
}

/* ---- Text that was changed ---- */

/* Moves ranges from the text that the model wrote to the content that it became. The two agree in
 * their first `prefix` bytes and in their last `suffix` bytes, so the blocks there are unchanged.
 * All that lies between goes to the first block that reaches into it. */
typedef struct Mover {
    ct_value content;
    size_t old_size, prefix, suffix;
    size_t reached;   /* the end of the last range that was moved */
    bool writes_text; /* a block gets the text itself, and not its new range */
} Mover;

static bool starts_character(ct_value text, size_t offset) {
    return offset >= size_of(text) || (text.as.bytes[offset] & 0xc0) != 0x80;
}

static Mover mover_between(ct_value text, ct_value content) {
    Mover mover = {.content = content, .old_size = size_of(text)};
    size_t shorter = size_of(text) < size_of(content) ? size_of(text) : size_of(content);
    while (mover.prefix < shorter && text.as.bytes[mover.prefix] == content.as.bytes[mover.prefix])
        mover.prefix++;
    while (mover.prefix + mover.suffix < shorter &&
           *(end_of(text) - mover.suffix - 1) == *(end_of(content) - mover.suffix - 1))
        mover.suffix++;
    return mover;
}

static size_t move_offset(const Mover *mover, size_t offset) {
    size_t size = size_of(mover->content), moved = size - mover->suffix;
    if (offset >= mover->old_size)
        moved = size;
    else if (offset >= mover->old_size - mover->suffix)
        moved = size - (mover->old_size - offset);
    else if (offset <= mover->prefix)
        moved = offset;
    while (!starts_character(mover->content, moved))
        moved++;
    return moved;
}

static bool is_changed(const Mover *mover, TextRange range) {
    if (mover->prefix == mover->old_size && mover->prefix == size_of(mover->content))
        return false;
    return range.end > mover->prefix && range.start < mover->old_size - mover->suffix;
}

static TextRange move_range(Mover *mover, TextRange range) {
    TextRange moved = {move_offset(mover, range.start), move_offset(mover, range.end)};
    /* The blank line between two messages is in no block, but changed text must be in one. */
    bool skips_change = range.start >= mover->prefix && mover->reached <= mover->prefix &&
                        mover->prefix + mover->suffix < size_of(mover->content);
    if (skips_change || range.start == 0)
        moved.start = mover->reached;
    if (moved.end < moved.start)
        moved.end = moved.start;
    mover->reached = moved.end;
    return moved;
}

/* A copy of a block, or of a part of one, whose own text is moved. */
static ct_value move_own_text(ct_run *run, Mover *mover, ct_value block) {
    ct_items ends = ct_items_at(run, block, TEXT_KEY);
    if (ends.count != 2 || !is_integer(ends.values[0]) || !is_integer(ends.values[1]))
        return ct_is_mapping(block) ? ct_without_keys(run, block, CALL_KEY) : block;
    TextRange range = {saturated_size(ends.values[0].as.integer),
                       saturated_size(ends.values[1].as.integer)};
    ct_value copy = ct_without_keys(run, block, TEXT_KEY);
    /* Responses' annotations count the characters of the text. */
    if (is_changed(mover, range) && is_given(ct_get(run, block, "annotations")))
        ct_set(run, copy, "annotations", ct_list(run));
    range = move_range(mover, range);
    const char *bytes = mover->content.as.bytes;
    if (mover->writes_text)
        ct_set(run, copy, field_is(run, block, "type", "refusal") ? "refusal" : "text",
               substring(mover->content, bytes + range.start, bytes + range.end));
    else
        ct_refer_to_text(run, copy, range);
    return copy;
}

/* A copy of a block whose text is moved. A message of Responses has its text in its parts. */
static ct_value move_text(ct_run *run, Mover *mover, ct_value block) {
    ct_value copy = move_own_text(run, mover, block);
    if (!field_is(run, block, "type", "message"))
        return copy;
    ct_items parts = ct_items_at(run, block, "content");
    ct_value moved = ct_list(run);
    for (size_t i = 0; i < parts.count; i++)
        ct_append(run, moved, move_own_text(run, mover, parts.values[i]));
    ct_set(run, copy, "content", moved);
    return copy;
}

/* ---- Storing ---- */

ct_value ct_stored_call(ct_run *run, const ToolCall *call) {
    ct_value stored = RECORD(run, "id", call->id, "type", LITERAL("function"), "function",
                             RECORD(run, "name", call->name, "arguments", call->arguments));
    ct_put_all(run, stored, call->extras);
    return stored;
}

static ct_value stored_blocks(ct_run *run, const Answer *answer, Mover mover, ct_value calls) {
    ct_items blocks = ct_items_of(run, answer->blocks);
    ct_value stored = ct_list(run);
    for (size_t i = 0; i < blocks.count && !run->failed; i++) {
        ct_value block = move_text(run, &mover, blocks.values[i]);
        ct_value position = ct_get(run, blocks.values[i], CALL_KEY);
        if (is_integer(position))
            ct_set(run, block, CALL_KEY, ct_string_at(run, ct_item(run, calls, position), "id"));
        ct_append(run, stored, block);
    }
    return stored;
}

static ct_value stored_provider(ct_run *run, const Answer *answer, ct_value text, ct_value content,
                                ct_value calls) {
    bool has_blocks = is_given(unless_empty(run, answer->blocks));
    ct_value fields = unless_empty(run, answer->fields);
    if (!has_blocks && is_undefined(fields) && is_undefined(answer->reasoning_content))
        return ct_undefined();
    ct_value provider =
        RECORD(run, "api", ct_cstring(run, ct_api_names[answer->api]), "fields", fields);
    if (has_blocks) {
        ct_set(run, provider, "blocks",
               stored_blocks(run, answer, mover_between(text, content), calls));
        ct_set(run, provider, "size", ct_integer((int64_t)size_of(content)));
    }
    if (answer->finish != FINISH_COMPLETE)
        ct_set(run, provider, "finish", ct_finish_name(answer->finish));
    return provider;
}

ct_value ct_answer_message(ct_run *run, const Answer *answer, ct_value text, ct_value content,
                           ct_value calls) {
    if (run->failed)
        return failure();
    return RECORD(run, "role", LITERAL("assistant"), "content",
                  size_of(content) ? content : ct_none(), "tool_calls", unless_empty(run, calls),
                  "provider", stored_provider(run, answer, text, content, calls),
                  "reasoning_content", answer->reasoning_content);
}

/* ---- Sending back ---- */

/* The pieces for what version 0.2.0 stored. */
static Pieces older_pieces(ct_run *run, ct_value provider, ct_value content, ct_items calls) {
    Pieces pieces = {0};
    ct_items items = ct_items_at(run, provider, "items");
    ct_value ids = ct_get(run, provider, "ids"), message_id = ct_get(run, ids, "message");
    for (size_t i = 0; i < items.count && (size_of(content) || calls.count); i++)
        (void)PUSH(run, pieces, (Piece){.block = ct_without_keys(run, items.values[i], "")});
    Piece text = {0};
    if (is_string(message_id) && size_of(content)) {
        ct_value part = RECORD(run, "type", LITERAL("output_text"), "text", content, "annotations",
                               ct_list(run));
        text.block =
            RECORD(run, "type", LITERAL("message"), "id", message_id, "role", LITERAL("assistant"),
                   "status", LITERAL("completed"), "content", list_with(run, part));
    }
    (void)PUSH(run, pieces, text);
    for (size_t i = 0; i < calls.count; i++) {
        Piece piece = {.call = calls.values[i]};
        if (ct_is_mapping(ids))
            piece.block = RECORD(run, "type", LITERAL("function_call"), "id",
                                 ct_item(run, ids, ct_string_at(run, piece.call, "id")));
        (void)PUSH(run, pieces, piece);
    }
    return pieces;
}

static bool is_call(const Piece *piece) {
    return !is_undefined(piece->call);
}

/* Adds the content, which no block has room for, before the first call. */
static void insert_content(ct_run *run, Pieces *pieces) {
    if (!PUSH(run, *pieces, (Piece){0}))
        return;
    size_t place = 0;
    while (place + 1 < pieces->count && !is_call(&pieces->items[place]))
        place++;
    memmove(pieces->items + place + 1, pieces->items + place,
            (pieces->count - 1 - place) * sizeof(Piece));
    pieces->items[place] = (Piece){0};
}

/* The message's content and calls are what counts, since a template or a program may have changed
 * them. A block whose call is gone is left out, and a call that no block has comes last. */
static Pieces pieces_from_blocks(ct_run *run, ct_value provider, ct_value content, ct_items calls) {
    Mover mover = {.content = content,
                   .old_size = saturated_size(ct_integer_at(run, provider, "size")),
                   .writes_text = true};
    if (mover.old_size == size_of(content))
        mover.prefix = mover.old_size;
    ct_items blocks = ct_items_at(run, provider, "blocks");
    ct_value unplaced = calls.count ? ct_map(run) : ct_undefined();
    for (size_t i = 0; i < calls.count; i++)
        ct_put(run, unplaced, ct_string_at(run, calls.values[i], "id"), calls.values[i]);

    Pieces pieces = {0};
    for (size_t i = 0; i < blocks.count && !run->failed; i++) {
        ct_value id = ct_get(run, blocks.values[i], CALL_KEY);
        ct_value call = is_string(id) && calls.count ? ct_item(run, unplaced, id) : ct_undefined();
        if (!ct_is_mapping(blocks.values[i]) || (is_string(id) && !is_given(call)))
            continue;
        if (is_string(id))
            ct_put(run, unplaced, id, ct_none());
        (void)PUSH(run, pieces, (Piece){move_text(run, &mover, blocks.values[i]), call});
    }
    if (mover.reached == 0 && size_of(content))
        insert_content(run, &pieces);
    for (size_t i = 0; i < calls.count && !run->failed; i++)
        if (is_given(ct_item(run, unplaced, ct_string_at(run, calls.values[i], "id"))))
            (void)PUSH(run, pieces, (Piece){.call = calls.values[i]});
    return pieces;
}

Pieces ct_pieces_of(ct_run *run, ct_value message, ct_api api) {
    ct_value provider = provider_of(run, message, api), content = ct_get(run, message, "content");
    ct_items calls = ct_items_at(run, message, "tool_calls");
    content = is_undefined(provider) ? LITERAL("") : ct_text_of_content(run, content);
    if (run->failed)
        return (Pieces){0};
    if (ct_is_list(ct_get(run, provider, "blocks")))
        return pieces_from_blocks(run, provider, content, calls);
    return older_pieces(run, provider, content, calls);
}
