/* Quoting text for a URL, and turning the URLs in a text into links. */
#include "runtime/print.h"
#include "runtime/sort.h"
#include "runtime/unicode.h"
#include "stdlib/jinja/pairs.h"
#include "stdlib/library.h"
#include "stdlib/string/characters.h"

/* ---- urlencode ---- */

static void write_quoted(ct_run *run, ct_value value, bool in_query) {
    static const char hex[] = "0123456789ABCDEF";
    ct_value text = ct_to_string(run, value);
    for (size_t i = 0; !run->failed && i < size_of(text) && spend(run, 1); i++) {
        uint8_t byte = (uint8_t)text.as.bytes[i];
        if (digit_value(byte) < 36 || (byte && strchr(in_query ? "_.-~" : "_.-~/", byte)))
            write_byte(run, (char)byte);
        else if (byte == ' ' && in_query)
            write_byte(run, '+');
        else
            write_bytes(run, (char[]){'%', hex[byte >> 4], hex[byte & 15]}, 3);
    }
}

static void write_parameter(ct_run *run, ct_entry parameter, bool is_first) {
    if (!is_first)
        write_byte(run, '&');
    write_quoted(run, parameter.key, true);
    write_byte(run, '=');
    write_quoted(run, parameter.value, true);
}

static ct_value filter_urlencode(ct_run *run, const ct_value *args) {
    Cursor cursor;
    ct_entry parameter;
    if (is_string(args[0]) || !ct_is_iterable(args[0])) {
        write_quoted(run, args[0], false);
    } else if (ct_is_mapping(args[0])) {
        ct_entries entries = ct_entries_of(run, args[0]);
        for (size_t i = 0; i < entries.count && spend(run, 4); i++)
            write_parameter(run, entries.values[i], i == 0);
    } else if (ct_iterate(run, args[0], &cursor)) {
        for (ct_value pair; ct_next(run, &cursor, &pair) &&
                            ct_unpack_pair(run, pair, "urlencode: each item", &parameter);)
            write_parameter(run, parameter, cursor.position == 1);
    }
    return with_flags(ct_written(), STRING_ASCII);
}

/* ---- Recognising addresses ---- */

/* What is left to read of a word. */
typedef struct Span {
    const char *start, *end;
} Span;

typedef bool Class(int32_t code);

static ct_value string_of(Span span) {
    return make_string(span.start, (size_t)(span.end - span.start), 0);
}

static bool is_spent(Span span) {
    return span.start == span.end;
}

/* Python's patterns take four letters beyond ASCII for ASCII ones, when they ignore case. */
static int32_t folded(int32_t code) {
    if (code == 0x130 || code == 0x131)
        return 'i';
    if (code == 0x17f || code == 0x212a)
        return code == 0x17f ? 's' : 'k';
    return code >= 'A' && code <= 'Z' ? code - 'A' + 'a' : code;
}

static bool is_letter(int32_t code) {
    return folded(code) >= 'a' && folded(code) <= 'z';
}

static bool is_hex_digit(int32_t code) {
    return digit_value(code) < 16 || ct_is_decimal(code);
}

static bool is_punycode(int32_t code) {
    return code == '%' || ct_is_word_character(code);
}

static bool is_in_label(int32_t code) {
    return code == '-' || is_punycode(code);
}

static bool is_in_mail_domain(int32_t code) {
    return code == '.' || code == '-' || ct_is_word_character(code);
}

static bool is_in_scheme(int32_t code) {
    return code == '+' || is_in_mail_domain(code);
}

/* Reads up to `most` characters of a class, and gives how many. */
static size_t take_class(Span *span, Class *belongs, size_t most) {
    size_t count = 0;
    for (const char *next = span->start;
         count < most && next < span->end && belongs(utf8_next(&next)); count++)
        span->start = next;
    return count;
}

/* These three read the text if it is there. */

static bool take(Span *span, const char *text) {
    size_t size = strlen(text);
    bool found = size <= (size_t)(span->end - span->start) && !memcmp(span->start, text, size);
    span->start += found ? size : 0;
    return found;
}

static bool take_last(Span *span, const char *text) {
    size_t size = strlen(text);
    bool found = size <= (size_t)(span->end - span->start) && !memcmp(span->end - size, text, size);
    span->end -= found ? size : 0;
    return found;
}

static bool take_any_case(Span *span, const char *text) {
    const char *at = span->start;
    for (; *text; text++)
        if (at == span->end || folded(utf8_next(&at)) != *text)
            return false;
    span->start = at;
    return true;
}

static bool starts_with(Span span, const char *text) {
    return take(&span, text);
}

/* Whether all that follows a host is an optional port, and an optional path, query or fragment. */
static bool ends_address(Span rest) {
    if (take(&rest, ":") && take_class(&rest, ct_is_decimal, 5) == 0)
        return false;
    return is_spent(rest) || take(&rest, "/") || take(&rest, "?") || take(&rest, "#");
}

/* Reads the labels of a host name that have a dot after them, and gives whether there were any. */
static bool take_labels(Span *span, size_t shortest, size_t longest) {
    const char *start = span->start;
    for (Span rest = *span;
         take_class(&rest, is_in_label, longest) >= shortest && take(&rest, ".");)
        *span = rest;
    return span->start > start;
}

static bool is_named_host(Span span) {
    take_labels(&span, 1, SIZE_MAX);
    bool has_top_level = take_any_case(&span, "xn--") ? take_class(&span, is_punycode, 59) >= 2
                                                      : take_class(&span, is_letter, 63) >= 2;
    return has_top_level && ends_address(span);
}

/* Without a scheme or "www.", only the oldest top-level domains count. */
static bool is_bare_host(Span span) {
    static const char domains[][5] = {"com", "net", "int", "edu", "gov", "org", "info", "mil"};
    if (!take_labels(&span, 2, 63))
        return false;
    for (size_t i = 0; i < COUNT_OF(domains); i++)
        if (take_any_case(&span, domains[i]))
            return ends_address(span);
    return false;
}

static bool is_ipv4_host(Span span) {
    for (int i = 0; i < 4; i++)
        if ((i > 0 && !take(&span, ".")) || take_class(&span, ct_is_decimal, 3) == 0)
            return false;
    return ends_address(span);
}

static bool is_ipv6_host(Span span) {
    if (!take(&span, "["))
        return false;
    for (int i = 0; i < 8; i++) {
        take_class(&span, is_hex_digit, 4);
        if (!take(&span, ":") && i < 2)
            return false;
    }
    return take(&span, "]") && ends_address(span);
}

static bool is_web_address(Span word) {
    Span host = word;
    if (take_any_case(&host, "http://") || take_any_case(&host, "https://"))
        return is_named_host(host) || is_ipv4_host(host) || is_ipv6_host(host);
    return (take_any_case(&host, "www.") && is_named_host(host)) || is_bare_host(word);
}

static bool is_mail_address(Span word) {
    const char *sign = memrchr(word.start, '@', (size_t)(word.end - word.start));
    const char *dot = sign ? memrchr(sign, '.', (size_t)(word.end - sign)) : NULL;
    if (!dot || sign == word.start)
        return false;
    Span domain = {sign + 1, dot}, top_level = {dot + 1, word.end};
    if (take_class(&domain, ct_is_word_character, 1) == 0 ||
        take_class(&top_level, ct_is_word_character, SIZE_MAX) == 0)
        return false;
    take_class(&domain, is_in_mail_domain, SIZE_MAX);
    return is_spent(domain) && is_spent(top_level);
}

static bool is_bare_mail_address(Span word) {
    return is_mail_address(word) && !starts_with(word, "www.") && !starts_with(word, "@") &&
           !memchr(word.start, ':', (size_t)(word.end - word.start));
}

static size_t occurrences(Span span, const char *text) {
    size_t count = 0;
    while (!is_spent(span))
        if (take(&span, text))
            count++;
        else
            span.start++;
    return count;
}

/* The word without the punctuation around it, but with the brackets that it needs to be closed. */
static Span core_of(Span word) {
    static const char brackets[][2][5] = {{"(", ")"}, {"<", ">"}, {"&lt;", "&gt;"}};
    Span core = word;
    while (take(&core, "(") || take(&core, "<") || take(&core, "&lt;"))
        continue;
    while (take_last(&core, ")") || take_last(&core, ">") || take_last(&core, "&gt;") ||
           take_last(&core, ".") || take_last(&core, ","))
        continue;
    for (size_t i = 0; i < COUNT_OF(brackets) && core.end < word.end; i++) {
        size_t opened = occurrences(core, brackets[i][0]);
        if (opened <= occurrences(core, brackets[i][1]))
            continue;
        for (Span tail = {core.end, word.end}; opened > 0 && !is_spent(tail);) {
            if (take(&tail, brackets[i][1])) {
                core.end = tail.start;
                opened--;
            } else {
                tail.start++;
            }
        }
    }
    return core;
}

/* ---- urlize ---- */

typedef struct Linker {
    ct_value attributes; /* `rel` and `target`, ready to be written */
    ct_value longest;    /* the characters of a web address that its link shows, or none */
    ct_items schemes;
} Linker;

static void open_link(ct_run *run, const char *scheme, Span address, ct_value attributes) {
    write_text(run, "<a href=\"");
    write_text(run, scheme);
    write_string(run, string_of(address));
    write_byte(run, '"');
    write_string(run, attributes);
    write_byte(run, '>');
}

static void write_shortened(ct_run *run, ct_value address, ct_value longest) {
    bool is_long = !is_none(longest) &&
                   ct_compare(run, COMPARE_GREATER, ct_integer(ct_length(run, address)), longest);
    ct_write_value(run, is_long ? ct_slice(run, address, ct_none(), longest, ct_none()) : address);
    if (is_long)
        write_text(run, "...");
}

static bool has_extra_scheme(ct_run *run, const Linker *linker, ct_value word) {
    for (size_t i = 0; i < linker->schemes.count; i++) {
        ct_value scheme = linker->schemes.values[i];
        if (spend(run, 1 + size_of(scheme) / 16) && size_of(word) > size_of(scheme) &&
            same_bytes(word.as.bytes, scheme.as.bytes, size_of(scheme)))
            return true;
    }
    return false;
}

static void write_linked(ct_run *run, const Linker *linker, Span word) {
    Span shown = word;
    ct_value longest = ct_none();
    if (is_web_address(word)) {
        bool has_scheme = starts_with(word, "https://") || starts_with(word, "http://");
        open_link(run, has_scheme ? "" : "https://", word, linker->attributes);
        longest = linker->longest;
    } else if (take(&shown, "mailto:") ? is_mail_address(shown) : is_bare_mail_address(word)) {
        open_link(run, "mailto:", shown, LITERAL(""));
    } else if (has_extra_scheme(run, linker, string_of(word))) {
        open_link(run, "", word, linker->attributes);
        shown = word;
    } else {
        write_string(run, string_of(word));
        return;
    }
    write_shortened(run, string_of(shown), longest);
    write_text(run, "</a>");
}

/* Writes the words of `rel` and those that are always there, sorted and each once. */
static void write_relations(ct_run *run, ct_value relations, bool nofollow) {
    Map *words = map_new(run, 4);
    if (!words || !spend(run, size_of(relations)))
        return;
    ct_map_put(run, words, LITERAL("noopener"), ct_none());
    if (nofollow)
        ct_map_put(run, words, LITERAL("nofollow"), ct_none());
    for (const char *at = relations.as.bytes, *end = end_of(relations);
         !run->failed && (at = skip_space(at, end)) < end;) {
        Span word = {at, skip_word(at, end)};
        put_counted(run, words, string_of(word), ct_none());
        at = word.end;
    }
    ct_sort_entries(run, words->entries, words->count, false);
    for (size_t i = 0; i < words->count; i++) {
        write_text(run, i == 0 ? " rel=\"" : " ");
        ct_write_escaped(run, words->entries[i].key);
    }
    write_byte(run, '"');
}

static ct_value link_attributes(ct_run *run, ct_value nofollow, ct_value target, ct_value rel) {
    size_t start = output_size(run);
    if (!ct_truth(run, rel))
        rel = LITERAL("");
    if (!ct_expect_string(run, rel, "rel"))
        return failure();
    write_relations(run, rel, ct_truth(run, nofollow));
    if (ct_truth(run, target)) {
        write_text(run, " target=\"");
        ct_write_escaped(run, target);
        write_byte(run, '"');
    }
    return ct_capture(run, start, 0);
}

static bool is_scheme(ct_run *run, ct_value scheme) {
    if (!is_string(scheme) || !spend(run, 1 + size_of(scheme)))
        return false;
    Span rest = {scheme.as.bytes, end_of(scheme)};
    return take_class(&rest, is_in_scheme, SIZE_MAX) >= 2 &&
           (take(&rest, "://") || take(&rest, ":/") || take(&rest, ":")) && is_spent(rest);
}

static ct_value filter_urlize(ct_run *run, const ct_value *args) {
    Linker linker = {.attributes = link_attributes(run, args[2], args[3], args[4]),
                     .longest = args[1]};
    ct_value text = ct_escape(run, args[0]);
    if (!is_none(args[5]))
        linker.schemes = ct_items_of(run, args[5]);
    for (size_t i = 0; i < linker.schemes.count; i++)
        if (!is_scheme(run, linker.schemes.values[i]))
            return ct_fail(run, "urlize: each of extra_schemes must be like 'tel:' or 'ftp://'");
    if (run->failed || !spend(run, size_of(text) * 4))
        return failure();
    const char *written = text.as.bytes, *end = end_of(text);
    for (const char *at = written; !run->failed && (at = skip_space(at, end)) < end;) {
        Span word = {at, skip_word(at, end)}, core = core_of(word);
        write_bytes(run, written, (size_t)(core.start - written));
        write_linked(run, &linker, core);
        written = core.end;
        at = word.end;
    }
    write_bytes(run, written, (size_t)(end - written));
    return with_flags(ct_written(), run->options.autoescape ? STRING_SAFE : 0);
}

static const ct_intrinsic rows[] = {
    {ROW(CT_FILTER, "urlencode", "value", filter_urlencode,
         "A text quoted for a URL's path; a mapping or a list of pairs as a query.")},
    {ROW(CT_FILTER, "urlize",
         "value, trim_url_limit=none, nofollow=false, target=none, rel=none, extra_schemes=none",
         filter_urlize, "The escaped text, with its web and mail addresses as links.")},
};
DEFINE_TABLE(ct_url_table, rows);
