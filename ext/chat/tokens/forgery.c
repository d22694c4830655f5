/* Refusing plain text in which data would start or end a turn.
 *
 * A template may join, trim or cut its data, so only the marks of the output can tell for sure.
 * They cost time, and are used only if the data has the first character of some turn's token. */
#include "ext/chat/format/markers.h"
#include "ext/chat/tokens/segments.h"
#include "runtime/scan.h"

enum {
    LONGEST_SHORT_STRING = 12 /* a call of the vector scan costs more than a loop over this */
};

/* ---- Searching data ---- */

/* Texts to look for. Nearly all strings are searched only for the bytes with which those start. */
typedef struct Search {
    ct_run *run;
    const Starts *starts;
    ct_items texts;
} Search;

static bool has_a_text(const Search *search, ct_value string) {
    for (size_t i = 0; i < search->texts.count; i++)
        if (find_text(string, search->texts.values[i]))
            return true;
    return false;
}

ALWAYS_INLINE bool string_holds_any(const Search *search, ct_value string) {
    const uint8_t *bytes = (const uint8_t *)string.as.bytes;
    const bool *is_start = search->starts->is_start;
    size_t size = size_of(string);
    bool has_start = false;
    if (string.head & STRING_JSON_INERT && search->starts->are_never_inert)
        return false;
    if (size > LONGEST_SHORT_STRING)
        has_start = ct_scan_any(string.as.bytes, size, search->starts->bytes) < size;
    else
        for (size_t i = 0; i < size; i++)
            has_start |= is_start[bytes[i]];
    return UNLIKELY(has_start) && has_a_text(search, string);
}

static bool container_holds_any(const Search *search, ct_value value);

/* Whether any string in a value, or any key, holds one of the texts. */
ALWAYS_INLINE bool holds_any(const Search *search, ct_value value) {
    if (is_string(value))
        return string_holds_any(search, value);
    return ct_type_of(value) >= CT_LIST && container_holds_any(search, value);
}

static bool container_holds_any(const Search *search, ct_value value) {
    ct_run *run = search->run;
    bool is_mapping = is_type(value, CT_MAP) || ct_is_mapping(value);
    /* What is inside an object of the host's own cannot be known. */
    if (!is_mapping && !ct_is_list(value))
        return is_type(value, CT_OBJECT);
    if (run->nesting >= run->limits.nesting)
        return true;
    bool holds = false;
    run->nesting++;
    if (is_mapping) {
        ct_entries entries = entries_of(run, value);
        for (size_t i = 0; i < entries.count && !holds; i++)
            holds = holds_any(search, entries.values[i].key) ||
                    holds_any(search, entries.values[i].value);
    } else {
        ct_items items = ct_items_of(run, value);
        for (size_t i = 0; i < items.count && !holds; i++)
            holds = holds_any(search, items.values[i]);
    }
    run->nesting--;
    return holds;
}

/* ---- The check ---- */

void ct_find_starts(ct_run *run, ct_items texts, Starts *starts) {
    ct_value characters = ct_list(run);
    *starts = (Starts){.are_never_inert = true};
    for (size_t i = 0, count = 0; i < texts.count; i++) {
        const char *next = texts.values[i].as.bytes;
        uint8_t first = (uint8_t)*next;
        utf8_next(&next);
        ct_add_once(run, characters, up_to(texts.values[i], next));
        if (first && !starts->is_start[first])
            starts->bytes[count++] = (char)first;
        starts->is_start[first] = true;
        starts->are_never_inert &= first == '<' || first >= 0x80;
    }
    starts->characters = ct_items_of(run, characters);
}

/* A template may put a role into a token, so any but the usual ones is suspect too. */
static bool is_suspect(ct_run *run, const Request *request, ct_value messages,
                       const Starts *starts) {
    Search search = {run, starts, starts->characters};
    if (request->needs & KEEPS_UNKNOWN_ROLES || holds_any(&search, messages))
        return true;
    ct_entries variables = entries_of(run, request->variables);
    ct_entries own = entries_of(run, request->chat->tokens);
    for (size_t i = 0; i < variables.count; i++) {
        const ct_entry *entry = &variables.values[i];
        /* The variables start as a copy of the model's own tokens. */
        bool is_own = i < own.count && ct_identical(entry->value, own.values[i].value);
        if (is_own || string_is(entry->key, "messages") || !holds_any(&search, entry->value))
            continue;
        /* Requests have keys that the template never reads. */
        ct_value source = request->variant->source;
        if (!is_string(entry->key) ||
            ct_find(source.as.bytes, size_of(source), entry->key.as.bytes, size_of(entry->key)))
            return true;
    }
    return false;
}

static ct_value refuse(ct_run *run, const Request *request, const Starts *starts, ct_value token) {
    Search search = {run, starts, {&token, 1}};
    ct_items messages = ct_items_of(run, request->messages);
    size_t position = 0;
    while (position < messages.count && !holds_any(&search, messages.values[position]))
        position++;
    ct_value holder = position < messages.count ? ct_format(run, "message %zu", position + 1)
                                                : LITERAL("the conversation's data");
    return ct_fail_setting(
        run, CT_ERROR_DATA, "trust_data",
        "%.*s holds %.*s, which starts or ends a turn or a tool's result in this template, and "
        "plain text cannot keep it as data; use %s or token ids, or {setting} if it is meant",
        STRING_ARGS(holder), STRING_ARGS(token), ct_name_setting(run, "segments").text);
}

/* Where the template's own text ends that has the byte at `at`; or `at`, if that is data. The
 * reader only moves forward. */
static const char *end_of_own_text(RangeReader *reader, const char *at) {
    while (reader->range != reader->end_of_ranges && reader->base + reader->range->end <= at)
        reader->range++;
    bool is_own =
        reader->range != reader->end_of_ranges && reader->range->mark.flags & MARK_TEMPLATE;
    return is_own ? reader->base + reader->range->end : at;
}

static ct_value render_and_check(ct_run *run, const Request *request, ct_value messages,
                                 ct_items tokens, const Starts *starts) {
    MarkedPrompt prompt = {request, ct_render_request(run, request, messages, true), NULL};
    if (ct_failed(prompt.text))
        return failure();
    RangeReader reader = ct_read_result(run);
    const char *text = prompt.text.as.bytes;
    size_t size = size_of(prompt.text);
    for (size_t at = 0; (at += ct_scan_any(text + at, size - at, starts->bytes)) < size; at++) {
        size_t own = (size_t)(end_of_own_text(&reader, reader.base + at) - (reader.base + at));
        for (const ct_value *token = tokens.values; token < tokens.values + tokens.count; token++) {
            size_t length = size_of(*token);
            if (length <= own || length > size - at ||
                text[at + length - 1] != end_of(*token)[-1] ||
                !same_bytes(text + at, token->as.bytes, length))
                continue;
            /* Few tokens get this far, so the flag of each byte is made only now. */
            if (!prompt.flags && !ct_flag_bytes(run, &prompt))
                return failure();
            if (!ct_is_own_text(&prompt, at, at + length))
                return refuse(run, request, starts, *token);
        }
    }
    return prompt.text;
}

ct_value ct_render_guarded(ct_run *run, const Request *request, ct_value messages) {
    ct_value tokens = request->study->turn_tokens;
    const Starts *starts = &request->study->turn_starts;
    if (ct_truth(run, ct_get(run, request->arguments, "trust_data")))
        return ct_render_request(run, request, messages, run->tracing);
    /* The caller may give the end token that the model's files lack. */
    ct_value eos = ct_get(run, request->arguments, "eos_token");
    Starts with_eos;
    if (!is_blank(eos)) {
        tokens = ct_list_join(run, tokens, ct_list_of(run, &eos, 1, FLAVOR_LIST));
        ct_find_starts(run, ct_items_of(run, tokens), &with_eos);
        starts = &with_eos;
    }
    if (starts->characters.count == 0 || !is_suspect(run, request, messages, starts))
        return ct_render_request(run, request, messages, run->tracing);
    return render_and_check(run, request, messages, ct_items_of(run, tokens), starts);
}
