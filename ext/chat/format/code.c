#include "ext/chat/format/code.h"

enum {
    SHORTEST_FENCE = 3
};

static size_t length_of_run(const char *start, const char *end) {
    const char *at = start;
    while (at < end && *at == *start)
        at++;
    return (size_t)(at - start);
}

/* Whether only indentation stands between a position and the start of its line. */
static bool starts_line(const char *start, const char *at) {
    while (at > start && (at[-1] == ' ' || at[-1] == '\t' || at[-1] == '\r'))
        at--;
    return at == start || at[-1] == '\n';
}

static void take_run(OpenCode *code, char sign, size_t length, bool is_line_start) {
    bool is_fence = is_line_start && length >= SHORTEST_FENCE;
    bool closes = code->is_fence ? length >= code->length : length == code->length;
    if (sign == code->sign && closes)
        *code = (OpenCode){0};
    else if (is_fence ? !code->is_fence : sign == '`' && !code->sign)
        *code = (OpenCode){.sign = sign, .length = length, .is_fence = is_fence};
}

static void catch_up(OpenCode *code, ct_value content) {
    const char *start = content.as.bytes, *end = end_of(content);
    for (const char *at = start + code->seen; at < end;) {
        size_t length = 1;
        if (*at == '`' || *at == '~') {
            length = length_of_run(at, end);
            take_run(code, *at, length, starts_line(start, at));
        } else if (*at == '\n' && !code->is_fence && starts_line(start, at)) {
            *code = (OpenCode){0};
        }
        at += length;
    }
    code->seen = size_of(content);
}

/* A backtick opens a span only if another closes it in the same paragraph. The search is bounded,
 * so that a stream stays linear. */
static Verdict closes_soon(const OpenCode *code, Scan rest) {
    const char *start = rest.at;
    for (const char *at = start; at - start < LONGEST_HOLE;) {
        size_t length = at < rest.end && *at == '`' ? length_of_run(at, rest.end) : 0;
        if (length > LONGEST_HOLE)
            return MATCH_NO;
        if (at + length == rest.end && !rest.is_last)
            return MATCH_UNDECIDED;
        if (length == code->length)
            return MATCH_YES;
        if (at == rest.end || (*at == '\n' && starts_line(start, at)))
            return MATCH_NO;
        at += length ? length : 1;
    }
    return MATCH_NO;
}

Verdict ct_is_in_code(OpenCode *code, ct_value content, Scan rest) {
    catch_up(code, content);
    if (!code->sign)
        return MATCH_NO;
    return code->is_fence ? MATCH_YES : closes_soon(code, rest);
}
