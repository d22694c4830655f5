/* Making terms. Each function gives the simplest term that allows the same texts. */
#include "ext/chat/constraint/terms.h"

#include "ext/chat/format/markers.h"
#include "runtime/text.h"

Grammar ct_start_grammar(ct_run *run) {
    return (Grammar){
        .run = run, .subject = LITERAL(""), .notices = ct_map(run), .positions = ct_map(run)};
}

static Term *new_term(Grammar *grammar, Term contents) {
    ct_run *run = grammar->run;
    Term *term = !run->failed && spend(run, 8) ? allocate(run, sizeof *term) : NULL;
    if (term)
        *term = contents;
    return term;
}

/* ---- Leaves ---- */

Term *ct_text_term(Grammar *grammar, ct_value text) {
    return new_term(grammar, (Term){TERM_TEXT, true, size_of(text) == 0, .as.text = text});
}

static bool is_empty_text(const Term *term) {
    return term->kind == TERM_TEXT && term->may_be_empty;
}

/* The token that starts first in a text, and of those the longest; NULL if there is none. */
static const ct_entry *first_token(const Grammar *grammar, ct_value text, const char **start) {
    const ct_entry *first = NULL;
    for (size_t i = 0; i < grammar->tokens.count; i++) {
        const ct_entry *token = &grammar->tokens.values[i];
        const char *found = find_text(text, token->key);
        if (!found || (first && found > *start))
            continue;
        if (!first || found < *start || size_of(token->key) > size_of(first->key)) {
            first = token;
            *start = found;
        }
    }
    return first;
}

Term *ct_marked_text(Grammar *grammar, ct_value text) {
    const char *start = NULL;
    if (!first_token(grammar, text, &start))
        return ct_text_term(grammar, text);
    Term *before = empty_term(grammar);
    for (const ct_entry *token; (token = first_token(grammar, text, &start));) {
        Term *id = new_term(grammar, (Term){TERM_TOKEN, .as.token = token->value.as.integer});
        before = SEQUENCE(grammar, before, ct_text_term(grammar, up_to(text, start)), id);
        text = from(text, start + size_of(token->key));
    }
    return SEQUENCE(grammar, before, ct_text_term(grammar, text));
}

Term *ct_one_character(Grammar *grammar, int32_t code) {
    char bytes[4];
    size_t size = utf8_encode(code, bytes);
    return ct_text_term(grammar, ct_copy_string(grammar->run, bytes, size));
}

Term *ct_character_term(Grammar *grammar, CharacterSet set) {
    if (set.count == 0)
        return NULL;
    if (set.count == 1 && set.items[0].first == set.items[0].last)
        return ct_one_character(grammar, set.items[0].first);
    return new_term(grammar, (Term){TERM_CHARACTER, true, .as.characters = set});
}

Term *ct_free_text(Grammar *grammar, FreeText text) {
    if (grammar->run->failed || ct_length(grammar->run, text.avoided) == 0)
        return ct_repeat(grammar, ct_character_term(grammar, text.alphabet), text.least, text.most);
    if (text.least > text.most)
        return NULL;
    Term *term = new_term(grammar, (Term){TERM_FREE_TEXT, true, !text.least, .as.free_text = text});
    return ct_lexeme(grammar, "text", term);
}

Term *ct_prose(Grammar *grammar, ct_value avoided) {
    return ct_free_text(grammar,
                        (FreeText){ct_all_characters(grammar->run), 0, UNLIMITED, avoided, false});
}

Term *ct_members_term(Grammar *grammar, Members members, Term *other) {
    Term *others = ct_repeat(grammar, SEQUENCE(grammar, members.separator, other), 0, UNLIMITED);
    Term *listed = members.listed.count == 1 ? members.listed.items[0].term : NULL;
    if (members.listed.count > 1)
        listed = ct_rule(grammar, "members",
                         new_term(grammar, (Term){TERM_MEMBERS, .as.members = members}));
    for (size_t i = 0; i < members.listed.count; i++)
        if (members.listed.items[i].is_required)
            return SEQUENCE(grammar, listed, others);
    return optional_term(grammar, SEQUENCE(grammar, CHOICE(grammar, listed, other), others));
}

/* ---- Terms of terms ---- */

/* Adds a term, or else its items if it is of this kind. */
static void add_flat(ct_run *run, Terms *terms, TermKind kind, Term *term) {
    if (term->kind != kind) {
        PUSH(run, *terms, term);
        return;
    }
    for (size_t i = 0; i < term->as.items.count; i++)
        PUSH(run, *terms, term->as.items.items[i]);
}

/* An empty vector with room for what `add_flat` makes of these. A grammar has very many. */
static Terms room_for(ct_run *run, TermKind kind, Term *const *items, size_t count) {
    size_t needed = 0;
    for (size_t i = 0; i < count; i++)
        needed += items[i] && items[i]->kind == kind ? items[i]->as.items.count : 1;
    Term **room = needed ? (Term **)allocate_array(run, needed, sizeof(Term *)) : NULL;
    return (Terms){room, 0, room ? needed : 0};
}

static Term *group(Grammar *grammar, TermKind kind, Terms items) {
    if (items.count == 1)
        return items.items[0];
    bool is_regular = true;
    size_t empty_count = 0;
    for (size_t i = 0; i < items.count; i++) {
        is_regular &= items.items[i]->is_regular;
        empty_count += items.items[i]->may_be_empty;
    }
    bool may_be_empty = kind == TERM_CHOICE ? empty_count > 0 : empty_count == items.count;
    return new_term(grammar, (Term){kind, is_regular, may_be_empty, .as.items = items});
}

Term *ct_sequence(Grammar *grammar, Term *const *items, size_t count) {
    Terms flat = room_for(grammar->run, TERM_SEQUENCE, items, count);
    for (size_t i = 0; i < count; i++) {
        if (!items[i])
            return NULL;
        if (!is_empty_text(items[i]))
            add_flat(grammar->run, &flat, TERM_SEQUENCE, items[i]);
    }
    return flat.count ? group(grammar, TERM_SEQUENCE, flat) : empty_term(grammar);
}

Term *ct_choice(Grammar *grammar, Term *const *items, size_t count) {
    Terms flat = room_for(grammar->run, TERM_CHOICE, items, count);
    bool has_empty = false;
    for (size_t i = 0; i < count; i++) {
        if (items[i] && is_empty_text(items[i]))
            has_empty = true;
        else if (items[i] && (i == 0 || items[i] != items[i - 1]))
            add_flat(grammar->run, &flat, TERM_CHOICE, items[i]);
    }
    Term *choice = flat.count ? group(grammar, TERM_CHOICE, flat) : NULL;
    return has_empty ? optional_term(grammar, choice) : choice;
}

/* Adds a regular term to a stretch of them, in which two texts in a row become one. */
static void extend_stretch(Grammar *grammar, Terms *stretch, Term *term) {
    Term *last = stretch->count ? stretch->items[stretch->count - 1] : NULL;
    if (!last || last->kind != TERM_TEXT || term->kind != TERM_TEXT) {
        PUSH(grammar->run, *stretch, term);
        return;
    }
    ct_value both = ct_concatenate(grammar->run, (ct_value[]){last->as.text, term->as.text}, 2);
    stretch->items[stretch->count - 1] = ct_text_term(grammar, both);
}

Term *ct_joined(Grammar *grammar, Term *const *items, size_t count) {
    Term *whole = ct_sequence(grammar, items, count);
    if (!whole || whole->kind != TERM_SEQUENCE)
        return whole && whole->is_regular ? ct_lexeme(grammar, "part", whole) : whole;
    Terms flat = whole->as.items, joined = room_for(grammar->run, TERM_SEQUENCE, &whole, 1);
    for (size_t at = 0; at < flat.count;) {
        Terms stretch = room_for(grammar->run, TERM_SEQUENCE, &whole, 1);
        for (; at < flat.count && flat.items[at]->is_regular; at++)
            extend_stretch(grammar, &stretch, flat.items[at]);
        Term *lexeme =
            ct_lexeme(grammar, "part", ct_sequence(grammar, stretch.items, stretch.count));
        PUSH(grammar->run, joined, lexeme);
        if (at < flat.count)
            PUSH(grammar->run, joined, flat.items[at++]);
    }
    return ct_sequence(grammar, joined.items, joined.count);
}

Term *ct_repeat(Grammar *grammar, Term *body, size_t least, size_t most) {
    if (least > most || (!body && least > 0))
        return NULL;
    if (!body || most == 0 || is_empty_text(body))
        return empty_term(grammar);
    if (most == 1 && (least == 1 || body->may_be_empty))
        return body;
    return new_term(grammar, (Term){TERM_REPEAT, body->is_regular, !least || body->may_be_empty,
                                    .as.repeat = {body, least, most}});
}

/* ---- Rules ---- */

static bool needs_no_name(const Term *term) {
    return !term || term->kind == TERM_TEXT || term->kind == TERM_TOKEN || term->kind == TERM_RULE;
}

Term *ct_rule(Grammar *grammar, const char *name, Term *body) {
    if (needs_no_name(body))
        return body;
    return new_term(grammar, (Term){TERM_RULE, false, body->may_be_empty,
                                    .as.rule = {.name = name, .body = body}});
}

Term *ct_lexeme(Grammar *grammar, const char *name, Term *body) {
    if (needs_no_name(body))
        return body;
    return new_term(grammar, (Term){TERM_RULE, true, body->may_be_empty,
                                    .as.rule = {.name = name, .body = body, .is_lexeme = true}});
}

Term *ct_open_rule(Grammar *grammar, const char *name) {
    return new_term(grammar, (Term){TERM_RULE, .as.rule = {.name = name}});
}

Term *ct_remember_term(Grammar *grammar, ct_value key, Term *term) {
    ct_run *run = grammar->run;
    if (!run->failed && PUSH(run, grammar->remembered, term))
        ct_put(run, grammar->positions, key, ct_integer((int64_t)grammar->remembered.count - 1));
    return term;
}

bool ct_recall_term(Grammar *grammar, ct_value key, Term **term) {
    *term = NULL;
    if (grammar->run->failed)
        return true;
    ct_value position = ct_item(grammar->run, grammar->positions, key);
    if (!is_type(position, CT_INTEGER))
        return false;
    *term = grammar->remembered.items[position.as.integer];
    if (*term && (*term)->kind == TERM_RULE)
        (*term)->as.rule.was_recalled = true;
    return true;
}

void ct_add_grammar_notice(Grammar *grammar, ct_value message) {
    if (!grammar->run->failed)
        ct_put(grammar->run, grammar->notices, message, ct_none());
}
