/* A parser's life from start to end. */
#include "ext/chat/format/parser.h"

#include "runtime/hash.h"
#include "runtime/text.h"

/* ---- Making one ---- */

static ct_value join_control_tokens(ct_run *run, const Study *study) {
    ct_entries tokens = study ? ct_entries_of(run, study->control_tokens) : (ct_entries){0};
    GrowingText joined = {0};
    add_text(run, &joined, LITERAL("\n"));
    for (size_t i = 0; i < tokens.count; i++) {
        add_text(run, &joined, tokens.values[i].key);
        add_text(run, &joined, LITERAL("\n"));
    }
    return grown_string(&joined);
}

/* Copies into the parser's own run all that it needs. */
static void set_up(ct_run *run, ct_parser *parser, const Expectation *expectation) {
    ct_run *own = parser->run;
    ct_value prompt = expectation->prompt;
    parser->description = ct_copy_between(run, own, expectation->description);
    parser->offer = expectation->offer;
    parser->offer.tools = ct_copy_between(run, own, expectation->offer.tools);
    parser->offer.chosen = ct_copy_between(run, own, expectation->offer.chosen);
    parser->started = ct_copy_between(run, own, expectation->started);
    parser->starts_in_reasoning = expectation->reasoning == REASONING_IS_OPEN;
    parser->control_tokens = join_control_tokens(own, expectation->study);
    parser->seed = hash_bytes(prompt.as.bytes, size_of(prompt),
                              ct_items_at(run, expectation->variables, "messages").count);
    ct_value eos =
        ct_copy_between(run, own, ct_string_at(run, expectation->variables, "eos_token"));
    if (run->failed || own->failed ||
        !ct_load_format(own, parser->description, eos, &parser->format))
        return;
    Format *format = &parser->format;
    if (expectation->reasoning == REASONING_IS_CLOSED)
        format->content_padding = format->later_content_padding;
    /* The prompt may have the template's space already. */
    if (size_of(parser->started) == 0 && size_of(prompt) && end_of(prompt)[-1] == ' ') {
        format->content_padding = LITERAL("");
        if (parser->starts_in_reasoning)
            format->reasoning_padding = LITERAL("");
    }
}

ct_parser *ct_parser_new(ct_run *run, const ct_chat *chat, ct_value conversation,
                         ct_value arguments) {
    ct_run *own = ct_run_like(run);
    ct_parser *parser = own ? allocate(own, sizeof *parser) : NULL;
    /* The prompt is rendered on the caller's run, unless that is busy with the reply. */
    ct_run *renderer = run->active ? own : run;
    Expectation expectation;
    if (parser && ct_expect_answer(renderer, chat, conversation, arguments, &expectation)) {
        *parser = (ct_parser){.run = own};
        set_up(renderer, parser, &expectation);
        if (!own->failed && !run->failed) {
            parser->floor = arena_position(&own->arena);
            ct_parser_restart(parser);
            return parser;
        }
    }
    if (own && (own->failed || renderer == own))
        ct_fail_like(run, own);
    ct_run_free(own);
    report_outcome(run);
    return NULL;
}

void ct_parser_free(ct_parser *parser) {
    if (parser)
        ct_run_free(parser->run);
}

void ct_parser_restart(ct_parser *parser) {
    Progress *progress = &parser->progress;
    ct_recover(parser->run);
    ct_arena_rewind(parser->run, parser->floor);
    parser->run->steps = 0;
    *progress = (Progress){.state = parser->starts_in_reasoning ? ct_read_opened_reasoning
                                                                : ct_read_boundary,
                           .first_calls = parser->format.first_calls,
                           .content.padding = parser->format.content_padding,
                           .reasoning.padding = parser->format.reasoning_padding};
    add_text(parser->run, &progress->input.text, parser->started);
}

/* ---- Feeding it ---- */

static bool read_on(ct_run *run, ct_parser *parser) {
    Progress *progress = &parser->progress;
    do {
        if (progress->draft.is_open)
            ct_watch_draft(parser);
    } while (!parser->run->failed && progress->state(parser));
    if (parser->run->failed)
        ct_fail_like(run, parser->run);
    return report_outcome(run);
}

static void receive(ct_parser *parser, const char *bytes, size_t length) {
    ct_run *own = parser->run;
    if (parser->progress.has_ended)
        ct_fail(own, "the output has already ended");
    else if (parser->progress.input.text.count + length > own->limits.reply)
        ct_fail_limit(own, "the size of the reply passes", own->limits.reply, "reply");
    else
        ct_receive(own, &parser->progress.input, bytes, length);
}

static void refuse_mixture(ct_parser *parser) {
    ct_fail_as(parser->run, CT_ERROR_DATA,
               "an output must be given either all as text, or all as tokens");
}

bool ct_parser_feed(ct_run *run, ct_parser *parser, const char *bytes, size_t length) {
    if (parser->progress.reads_segments && length)
        refuse_mixture(parser);
    else
        receive(parser, bytes, length);
    return read_on(run, parser);
}

static bool has_token(const SeenTokens *tokens, const CallForm *form) {
    for (size_t i = 0; i < tokens->named.count; i++)
        if (find_text(form->head, tokens->named.values[i]))
            return true;
    return false;
}

/* In text, a call is accepted without its outer marker. Where that marker is a token, such a call
 * may be one that the model only quotes, so from tokens it is not accepted. */
static void require_tokens_of_calls(ct_parser *parser) {
    Progress *progress = &parser->progress;
    CallForms all = parser->format.first_calls;
    if (all.count == 0 || !has_token(&progress->tokens, &all.items[0]))
        return;
    progress->first_calls = (CallForms){0};
    for (size_t i = 0; i < all.count; i++)
        if (has_token(&progress->tokens, &all.items[i]))
            PUSH(parser->run, progress->first_calls, all.items[i]);
}

/* Finds the control tokens that the format's markers are made of. */
static void start_segments(ct_parser *parser) {
    Progress *progress = &parser->progress;
    SeenTokens *tokens = &progress->tokens;
    ct_run *run = parser->run;
    ct_value markers = ct_marker_texts(run, parser->description), named = ct_list(run);
    for (ct_value rest = parser->control_tokens;
         size_of(rest = text_after(rest, LITERAL("\n"))) && !run->failed;) {
        ct_value token = text_before(rest, LITERAL("\n"));
        if (is_blank(token) || !find_text(markers, token))
            continue;
        ct_append(run, named, token);
        tokens->starts_named[(uint8_t)*token.as.bytes] = true;
    }
    tokens->named = ct_items_of(run, named);
    tokens->text = &progress->input.text;
    tokens->prompt_size = size_of(parser->started);
    progress->reads_segments = true;
    require_tokens_of_calls(parser);
}

bool ct_parser_feed_segment(ct_run *run, ct_parser *parser, const char *bytes, size_t length,
                            bool is_token) {
    Progress *progress = &parser->progress;
    if (!progress->reads_segments && progress->input.text.count > size_of(parser->started))
        refuse_mixture(parser);
    else if (!progress->reads_segments)
        start_segments(parser);
    if (is_token)
        ct_receive_end(parser->run, &progress->input);
    size_t start = progress->input.text.count;
    receive(parser, bytes, length);
    if (is_token && progress->input.text.count > start) {
        PUSH(parser->run, progress->tokens.places,
             (TokenPlace){start, progress->input.text.count - start});
        parser->format.stops_content[(uint8_t)progress->input.text.items[start]] = true;
    }
    return read_on(run, parser);
}

/* Tokenizers leave control tokens out of their text unless they are told not to. Where headers are
 * words between such tokens, the reasoning would then pass for content. */
static void report_lost_tokens(ct_parser *parser) {
    const Format *format = &parser->format;
    ct_value output = trimmed(grown_string(&parser->progress.input.text));
    ct_value header =
        ct_string_at(parser->run, ct_get(parser->run, parser->description, "turns"), "open");
    if (format->sure_content_openers.count == 0 || find_text(output, LITERAL("<|")))
        return;
    ct_value reasoning = ct_word_of_header(format->reasoning_open);
    ct_value content = ct_word_of_header(format->sure_content_openers.values[0]);
    bool starts_bare = size_of(ct_without_prefix(output, reasoning)) < size_of(output);
    if (starts_bare || (size_of(content) && size_of(header) &&
                        find_text(output, JOIN(parser->run, ct_last_piece(header), content))))
        ct_add_error(parser, RECORD(parser->run, "message",
                                    LITERAL("the output's headers have lost their control tokens; "
                                            "decode it without skipping special tokens"),
                                    "offset", ct_integer(0)));
}

bool ct_parser_end(ct_run *run, ct_parser *parser) {
    ct_receive_end(parser->run, &parser->progress.input);
    if (!read_on(run, parser))
        return false;
    parser->progress.has_ended = true;
    if (!read_on(run, parser))
        return false;
    report_lost_tokens(parser);
    ct_check_missing_calls(parser);
    return read_on(run, parser);
}

bool ct_parser_end_truncated(ct_run *run, ct_parser *parser) {
    parser->progress.is_truncated = true;
    return ct_parser_end(run, parser);
}
