#include "ext/chat/format/pattern.h"

static const char *const spellings[END_OF_HOLES - HOLE_NAME] = {
    "{name}", "{id}", "{key}", "{number}", "{word}", "{any}", "{value}", "{arguments}", "{call}"};

ct_value ct_hole(Hole hole) {
    static const char bytes[] = {HOLE_NAME, HOLE_ID,    HOLE_KEY,       HOLE_NUMBER, HOLE_WORD,
                                 HOLE_ANY,  HOLE_VALUE, HOLE_ARGUMENTS, HOLE_CALL};
    return make_string(&bytes[hole - HOLE_NAME], 1, 0);
}

static ct_value spelling_of(Hole hole) {
    return make_string(spellings[hole - HOLE_NAME], strlen(spellings[hole - HOLE_NAME]), 0);
}

ct_value ct_read_holes(ct_run *run, ct_value spelled) {
    for (Hole hole = HOLE_NAME; hole < END_OF_HOLES; hole++)
        if (find_text(spelled, spelling_of(hole)))
            spelled = ct_replace_text(run, spelled, spelling_of(hole), ct_hole(hole));
    return spelled;
}

ct_value ct_spell_holes(ct_run *run, ct_value pattern) {
    for (Hole hole = HOLE_NAME; hole < END_OF_HOLES; hole++)
        if (find_text(pattern, ct_hole(hole)))
            pattern = ct_replace_text(run, pattern, ct_hole(hole), spelling_of(hole));
    return pattern;
}

/* ---- Tokens ---- */

size_t ct_size_of_token(const Scan *scan) {
    const SeenTokens *tokens = scan->tokens;
    size_t position = (size_t)(scan->at - tokens->text->items), low = 0,
           high = tokens->places.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (tokens->places.items[middle].start == position)
            return tokens->places.items[middle].size;
        if (tokens->places.items[middle].start < position)
            low = middle + 1;
        else
            high = middle;
    }
    return 0;
}

bool ct_lacks_token(const Scan *scan, ct_value pattern) {
    const SeenTokens *tokens = scan->tokens;
    if (!tokens || !tokens->starts_named[(uint8_t)*pattern.as.bytes] ||
        (size_t)(scan->at - tokens->text->items) < tokens->prompt_size || ct_size_of_token(scan))
        return false;
    for (size_t i = 0; i < tokens->named.count; i++) {
        ct_value token = tokens->named.values[i];
        if (size_of(token) <= size_of(pattern) &&
            same_bytes(pattern.as.bytes, token.as.bytes, size_of(token)))
            return true;
    }
    return false;
}

Verdict ct_match_marker(Scan *scan) {
    if (scan->at == scan->end)
        return out_of_text(scan);
    bool is_square = *scan->at == '[';
    if (!is_square && *scan->at != '<')
        return MATCH_NO;
    for (const char *at = scan->at + 1; at - scan->at < LONGEST_MARKER; at++) {
        if (at == scan->end)
            return out_of_text(scan);
        if (*at == (is_square ? ']' : '>') && at - scan->at > 1) {
            scan->at = at + 1;
            return MATCH_YES;
        }
        bool fits = is_square ? (*at >= 'A' && *at <= 'Z') || *at == '_' || *at == '/'
                              : (uint8_t)*at > ' ' && *at != '<' && *at != '>';
        if (!fits)
            break;
    }
    return MATCH_NO;
}

/* ---- Matching ---- */

static bool is_punctuation(char byte) {
    return byte && strchr("[]{}(),:", byte);
}

static Verdict match_bytes(Scan *scan, ct_value bytes) {
    size_t left = (size_t)(scan->end - scan->at), size = size_of(bytes);
    if (memcmp(scan->at, bytes.as.bytes, left < size ? left : size) != 0)
        return MATCH_NO;
    if (left < size)
        return out_of_text(scan);
    scan->at += size;
    return MATCH_YES;
}

static bool fits(Hole hole, char byte, ct_value stop, bool takes_spaces) {
    /* Inside a tag it does not run on into the next one. */
    if (hole == HOLE_ANY)
        return byte != '\n' && (byte != '<' || !string_is(stop, ">"));
    if (hole == HOLE_NUMBER || hole == HOLE_WORD)
        return hole == HOLE_WORD ? is_word_byte(byte) : is_ascii_digit(byte);
    if (byte == ' ')
        return hole == HOLE_KEY && takes_spaces;
    return (uint8_t)byte > ' ' && !strchr("<>\"'`(){}[],=", byte);
}

/* `stop` is the unit that follows the hole, if there is one. */
static Verdict match_hole(Scan *scan, Hole hole, ct_value stop, bool takes_spaces) {
    ct_value *kept = hole == HOLE_NAME  ? &scan->name
                     : hole == HOLE_ID  ? &scan->id
                     : hole == HOLE_KEY ? &scan->key
                                        : &(ct_value){0};
    if (is_string(*kept))
        return match_bytes(scan, *kept);
    const char *start = scan->at;
    for (; scan->at < scan->end && fits(hole, *scan->at, stop, takes_spaces); scan->at++) {
        Scan ahead = *scan;
        Verdict stops =
            size_of(stop) && *scan->at == *stop.as.bytes ? match_bytes(&ahead, stop) : MATCH_NO;
        if (stops == MATCH_YES)
            break;
        if (stops == MATCH_UNDECIDED || scan->at - start >= LONGEST_HOLE)
            return stops;
    }
    if (scan->at == scan->end && !scan->is_last)
        return MATCH_UNDECIDED;
    *kept = trimmed(make_string(start, (size_t)(scan->at - start), 0));
    if (hole == HOLE_WORD)
        scan->word = *kept;
    return size_of(*kept) || hole == HOLE_ANY ? MATCH_YES : MATCH_NO;
}

/* White space after a word of the pattern says at least that the word ends there. */
static Verdict match_end_of_word(const Scan *scan) {
    if (scan->at == scan->end)
        return scan->is_last ? MATCH_YES : MATCH_UNDECIDED;
    return is_word_byte(*scan->at) ? MATCH_NO : MATCH_YES;
}

/* The size of what follows `=` in a tag of a pattern, if that is a name or a key, in quotes or not.
 * Otherwise 0. */
static size_t size_of_attribute(ct_value rest) {
    const char *at = rest.as.bytes;
    bool is_quoted = size_of(rest) > 2 && at[0] == '"' && at[2] == '"';
    if (at[is_quoted] != HOLE_NAME && at[is_quoted] != HOLE_KEY)
        return 0;
    return is_quoted ? 3 : 1;
}

/* Whatever quotes the pattern has there, the text may have either kind, or none. */
static Verdict match_attribute(Scan *scan, ct_value rest) {
    size_t size = size_of_attribute(rest);
    skip_layout(scan);
    if (scan->at == scan->end)
        return out_of_text(scan);
    ct_value quote = make_string(scan->at, *scan->at == '"' || *scan->at == '\'', 0);
    ct_value stop = ct_first_unit(trimmed(from(rest, rest.as.bytes + size)));
    scan->at += size_of(quote);
    Verdict match = match_hole(scan, (Hole)rest.as.bytes[size / 2], size_of(quote) ? quote : stop,
                               size_of(quote) || size == 1);
    return match == MATCH_YES ? match_bytes(scan, quote) : match;
}

/* Whether the text may have white space between these two bytes of a pattern. */
static bool allows_layout(char previous, char wanted, bool is_in_tag) {
    return is_layout(previous) || previous == '>' || wanted == '<' || is_punctuation(wanted) ||
           is_punctuation(previous) || wanted == '=' ||
           (is_in_tag && wanted == '>' && (previous == '"' || is_hole(previous)));
}

static Verdict match_byte(Scan *scan, ct_value rest) {
    if (scan->at == scan->end)
        return out_of_text(scan);
    if (*scan->at != *rest.as.bytes || (scan->tokens && ct_lacks_token(scan, rest)))
        return MATCH_NO;
    scan->at++;
    return MATCH_YES;
}

Verdict ct_match_part(Scan *scan, ct_value pattern, size_t *reached) {
    char previous = ' ';
    bool is_in_tag = false;
    for (*reached = 0; *reached < size_of(pattern); previous = pattern.as.bytes[(*reached)++]) {
        ct_value rest = make_string(pattern.as.bytes + *reached, size_of(pattern) - *reached, 0);
        char wanted = *rest.as.bytes;
        Verdict match = MATCH_YES;
        if (is_layout(wanted)) {
            if (is_word_byte(previous) && (match = match_end_of_word(scan)) != MATCH_YES)
                return match;
            continue;
        }
        if (scan->at < scan->end && is_layout(*scan->at) &&
            allows_layout(previous, wanted, is_in_tag))
            skip_layout(scan);
        if (previous == '=' && is_in_tag && size_of_attribute(rest)) {
            match = match_attribute(scan, rest);
            *reached += size_of_attribute(rest) - 1;
        } else if (is_hole(wanted)) {
            ct_value stop = ct_first_unit(trimmed(from(rest, rest.as.bytes + 1)));
            match = match_hole(scan, (Hole)wanted, stop, !is_layout(previous));
        } else {
            match = match_byte(scan, rest);
            is_in_tag = wanted == '<' || (is_in_tag && wanted != '>');
        }
        if (match != MATCH_YES)
            return match;
    }
    return MATCH_YES;
}

Verdict ct_match(Scan *scan, ct_value pattern) {
    if (!may_match(scan, pattern))
        return MATCH_NO;
    Scan ahead = *scan;
    Verdict match = ct_match_part(&ahead, pattern, &(size_t){0});
    if (match == MATCH_YES)
        *scan = ahead;
    return match;
}

Verdict ct_match_any(Scan *scan, ct_items patterns) {
    Scan longest = *scan;
    for (size_t i = 0; i < patterns.count; i++) {
        if (!may_match(scan, patterns.values[i]))
            continue;
        Scan ahead = *scan;
        Verdict match = ct_match_part(&ahead, patterns.values[i], &(size_t){0});
        if (match == MATCH_UNDECIDED)
            return match;
        if (match == MATCH_YES && ahead.at > longest.at)
            longest = ahead;
    }
    bool has_matched = longest.at > scan->at;
    *scan = longest;
    return has_matched ? MATCH_YES : MATCH_NO;
}
