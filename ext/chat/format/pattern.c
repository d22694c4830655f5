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

static bool fits(Hole hole, char byte, bool takes_spaces) {
    if (hole == HOLE_ANY)
        return true;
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
    for (; scan->at < scan->end && fits(hole, *scan->at, takes_spaces); scan->at++) {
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

Verdict ct_match_part(Scan *scan, ct_value pattern, size_t *reached) {
    char previous = ' ';
    for (*reached = 0; *reached < size_of(pattern); previous = pattern.as.bytes[(*reached)++]) {
        char wanted = pattern.as.bytes[*reached];
        Verdict match = MATCH_YES;
        if (is_layout(wanted)) {
            if (is_word_byte(previous) && (match = match_end_of_word(scan)) != MATCH_YES)
                return match;
            continue;
        }
        if (scan->at < scan->end && is_layout(*scan->at) &&
            (is_layout(previous) || previous == '>' || wanted == '<' || is_punctuation(wanted) ||
             is_punctuation(previous)))
            skip_layout(scan);
        if (is_hole(wanted))
            match =
                match_hole(scan, (Hole)wanted,
                           ct_first_unit(trimmed(from(pattern, pattern.as.bytes + *reached + 1))),
                           !is_layout(previous));
        else if (scan->at == scan->end)
            match = out_of_text(scan);
        else if (*scan->at != wanted)
            match = MATCH_NO;
        else
            scan->at++;
        if (match != MATCH_YES)
            return match;
    }
    return MATCH_YES;
}

Verdict ct_match(Scan *scan, ct_value pattern) {
    Scan ahead = *scan;
    Verdict match = ct_match_part(&ahead, pattern, &(size_t){0});
    if (match == MATCH_YES)
        *scan = ahead;
    return match;
}

Verdict ct_match_any(Scan *scan, ct_items patterns) {
    Scan longest = *scan;
    for (size_t i = 0; i < patterns.count; i++) {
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
