/* Recognises one spell tag or placeholder. The table of intrinsics says which names are spells. */
#include "grammar/spell/spell.h"

#include "runtime/scan.h"
#include "runtime/unicode.h"

/*!include:re2c "common.re" */
/*!re2c
    name_byte = [^\x00-\x20<>/"'={}];
    attribute = [a-zA-Z_\x80-\xff] [a-zA-Z0-9_\x80-\xff-]*;
    blank = [ \t\r\n] | "\xe3\x80\x80";
*/

enum {
    LONGEST_NAME = 256,
    /* A reply's tag is read again as each piece comes, so its length is bounded. */
    LONGEST_REPLY_TAG = 4096,
};

static const char *limit_of(const SpellSite *site) { return site->text.bytes + site->text.length; }
static ct_value span(const char *start, const char *end) { return make_string(start, (size_t)(end - start), 0); }

/* What it means that a match from `start` stopped at `at`. */
static Match stopped(const SpellSite *site, const char *start, const char *at, ptrdiff_t longest) {
    return at >= limit_of(site) && !site->is_last && at - start <= longest ? MATCH_MORE : MATCH_NONE;
}

static Match finish(const SpellSite *site, Tag *tag, const char *end) {
    tag->end = (size_t)(end - site->text.bytes);
    tag->spelling = span(site->text.bytes + tag->start, end);
    return MATCH_TAG;
}

static Match look_up(const SpellSite *site, Tag *tag, ct_value name) {
    tag->name = name;
    if (size_of(name) == 0 || size_of(name) > LONGEST_NAME)
        return MATCH_NONE;
    tag->spell = ct_find_spell(site->run->registry, name, site->dialect, &tag->key);
    if (!tag->spell)
        return MATCH_UNKNOWN;
    if (tag->spell->row->shape == CT_SYNTAX && !has_form(tag->spell, CT_FORM_THINKING))
        return MATCH_NONE;
    const char *within = tag->spell->row->within;
    if (within && !tag->closes && !(site->parent && string_is(site->parent->name, within)))
        return MATCH_NONE;
    /* Where this spell does not run, another host may have one of the same name that does. */
    return tag->spell->row->where & site->where ? MATCH_TAG : MATCH_UNKNOWN;
}

bool ct_syntax_tag(const SpellSite *site, ct_value name, size_t start, size_t end, Tag *tag) {
    *tag = (Tag){.start = start, .name = name};
    tag->spell = ct_registry_find(site->run->registry, CT_SPELL, name, site->dialect);
    finish(site, tag, site->text.bytes + end);
    return tag->spell && (tag->spell->row->where & site->where);
}

void ct_track_parent(SpellSite *site, Tag *tag) {
    if (tag->closes && site->parent && same_string(site->parent->name, tag->name)) {
        site->parent = site->parent->parent;
    } else if (!tag->closes && !tag->is_whole && !tag->problem && takes(tag->spell, "body")) {
        tag->parent = site->parent;
        site->parent = tag;
    }
}

/* ---- Tags ---- */

static const char *skip_blanks(const char *cursor) {
    const char *marker;
    /*!re2c
        blank* { return cursor; }
    */
}

static const char *skip_name(const char *cursor, const char *stop) {
    while (cursor < stop) {
        const char *start = cursor;
        /*!re2c
            name_byte { continue; }
            *         { return start; }
        */
    }
    return cursor;
}

static const char *skip_attribute_name(const char *start) {
    const char *cursor = start;
    /*!re2c
        attribute { return cursor; }
        *         { return start; }
    */
}

/* The quote that closes the one at `cursor`, which is stepped over; NULL if that is no quote. */
static const char *take_quote(const char **at) {
    const char *cursor = *at, *marker;
    /*!re2c
        ["]            { *at = cursor; return "\""; }
        [']            { *at = cursor; return "'"; }
        "\xe2\x80" [\x9c\x9d] { *at = cursor; return "”"; }
        "\xe2\x80" [\x98\x99] { *at = cursor; return "’"; }
        *              { return NULL; }
    */
}

/* Quotes inside a Jinja tag do not end the attribute around it. */
static const char *skip_jinja(const char *at, const char *limit) {
    const char closer = at[1] == '{' ? '}' : at[1];
    char quote = 0;
    for (at += 2; at < limit && (quote || at[0] != closer || at[1] != '}'); at++) {
        if (quote && *at == '\\')
            at++;
        else if (quote)
            quote = *at == quote ? 0 : quote;
        else if (closer != '#' && (*at == '"' || *at == '\''))
            quote = *at;
    }
    return at < limit ? at + 2 : limit;
}

/* The end of a value. Either curly quote of a pair ends it, so no scan passes another's start. */
static const char *find_quote(const SpellSite *site, const char *at, const char *limit, const char *quote) {
    const char stops[] = {quote[0], site->has_jinja ? '{' : '\0', '\0'};
    while ((at += ct_scan_any(at, (size_t)(limit - at), stops)) < limit) {
        const char *after = at, *found = take_quote(&after);
        if (found && strcmp(found, quote) == 0)
            return at;
        at = *at == '{' && at[1] && strchr("{%#", at[1]) ? skip_jinja(at, limit) : at + 1;
    }
    return limit;
}

/* Reads ` name="value"`, and moves the cursor past as much of it as is right. */
static bool read_attribute(const SpellSite *site, const char **cursor, const char *limit, Attribute *attribute) {
    const char *name = *cursor;
    attribute->name = span(name, skip_attribute_name(name));
    *cursor = skip_blanks(end_of(attribute->name));
    if (size_of(attribute->name) == 0 || **cursor != '=')
        return false;
    *cursor = skip_blanks(*cursor + 1);
    const char *quote = take_quote(cursor);
    if (!quote || *cursor > limit)
        return false;
    attribute->value = span(*cursor, find_quote(site, *cursor, limit, quote));
    *cursor = end_of(attribute->value);
    return *cursor < limit && take_quote(cursor);
}

static bool is_special(ct_value name) {
    return string_is(name, "key") || string_is(name, "body") || string_is(name, "rest") ||
           string_is(name, "source") || string_is(name, "closer");
}

static bool has_attribute(const Attribute *attributes, size_t count, ct_value name) {
    while (count > 0 && !same_string(attributes[count - 1].name, name))
        count--;
    return count > 0;
}

static const char *describe(ct_run *run, const char *before, ct_value name, const char *after) {
    const char *text = ct_to_cstring(run, ct_format(run, "%s'%.*s'%s", before, STRING_ARGS(name), after));
    return text ? text : "";
}

static const char *find_problem(const SpellSite *site, const Tag *tag, const Attribute *attributes) {
    const Binding *spell = tag->spell;
    for (size_t i = 0; i < tag->attribute_count; i++) {
        ct_value name = attributes[i].name;
        if (is_special(name) || (ct_parameter_named(spell, name) < 0 && !spell->takes_keywords))
            return describe(site->run, "has no attribute ", name, "");
        if (has_attribute(attributes, i, name))
            return describe(site->run, "has the attribute ", name, " twice");
    }
    for (int i = 0; i < spell->required; i++) {
        ct_value name = spell->parameters[i].name;
        if (!is_special(name) && !has_attribute(attributes, tag->attribute_count, name))
            return describe(site->run, "needs the attribute ", name, "");
    }
    if (is_string(tag->key) && size_of(tag->key) == 0)
        return "needs a name at its end, written out";
    return tag->is_whole && needs_body(spell) ? "needs a body and a closing tag" : NULL;
}

static Match read_opener(const SpellSite *site, Tag *tag, const char *at) {
    const char *start = site->text.bytes + tag->start, *name_end = at, *limit = limit_of(site);
    if (site->is_reply && limit - start > LONGEST_REPLY_TAG)
        limit = start + LONGEST_REPLY_TAG;
    Attribute attributes[MOST_ATTRIBUTES];
    bool is_sound = true;
    while (is_sound && *(at = skip_blanks(at)) != '>' && *at != '/')
        is_sound = tag->attribute_count < MOST_ATTRIBUTES && read_attribute(site, &at, limit, &attributes[tag->attribute_count++]);
    tag->is_whole = is_sound && *at == '/';
    at = tag->is_whole ? skip_blanks(at + 1) : at;
    if (is_sound && *at == '>' && at < limit) {
        tag->problem = find_problem(site, tag, attributes);
        at++;
    } else if (stopped(site, start, at, LONGEST_REPLY_TAG - 1) == MATCH_MORE) {
        return MATCH_MORE;
    } else {
        tag->problem = "is malformed; write each attribute as name=\"value\", and end the tag with '>'";
        at = name_end;
    }
    if (tag->problem && (has_trait(tag->spell, CT_EVERYDAY) || tag->spell->row->shape == CT_SYNTAX || tag->spell->row->within))
        return MATCH_NONE;
    tag->attribute_count = tag->problem ? 0 : tag->attribute_count;
    Attribute *kept = allocate_array(site->run, tag->attribute_count, sizeof *kept);
    if (!kept)
        return MATCH_NONE;
    tag->attributes = memcpy(kept, attributes, tag->attribute_count * sizeof *kept);
    return finish(site, tag, at);
}

static Match read_closer(const SpellSite *site, Tag *tag) {
    const char *start = site->text.bytes + tag->start, *name = start + 2;
    const char *name_end = skip_name(name, name + LONGEST_NAME + 1), *at = skip_blanks(name_end);
    if (*at != '>' || at - start > LONGEST_NAME * 2)
        return stopped(site, start, at, LONGEST_NAME * 2);
    tag->closes = true;
    tag->name = span(name, name_end);
    return finish(site, tag, at + 1);
}

static bool is_image_extension(const char *cursor) {
    const char *marker;
    /*!re2c
        "." ('jpg' | 'jpeg' | 'png' | 'gif' | 'webp') ">" { return true; }
        *                                                  { return false; }
    */
}

static bool starts_line(const SpellSite *site, const char *at) {
    while (at > site->text.bytes && (at[-1] == ' ' || at[-1] == '\t'))
        at--;
    return at == site->text.bytes || at[-1] == '\n';
}

static Match match_image(const SpellSite *site, Tag *tag) {
    const char *start = site->text.bytes + tag->start, *path = start + 1, *at = path;
    while (at - path <= LONGEST_NAME * 2 && (uint8_t)*at > ' ' && !strchr("<>:\"{", *at))
        at++;
    if (*at != '>')
        return stopped(site, start, at, LONGEST_NAME * 2);
    const char *extension = memrchr(path, '.', (size_t)(at - path));
    if (!extension || extension == path || !is_image_extension(extension) || (tag->start >= 2 && memcmp(start - 2, "](", 2) == 0))
        return MATCH_NONE;
    if (!memchr(path, '/', (size_t)(at - path))) {
        const char *after = at + 1 + strspn(at + 1, " \t\r");
        if (!starts_line(site, start) || after - at > LONGEST_NAME || (*after != '\n' && after < limit_of(site)))
            return MATCH_NONE;
        if (stopped(site, at, after, LONGEST_NAME) == MATCH_MORE)
            return MATCH_MORE;
    }
    if (!ct_syntax_tag(site, LITERAL("<*.jpg>"), tag->start, (size_t)(at + 1 - site->text.bytes), tag))
        return MATCH_NONE;
    tag->key = span(path, at);
    tag->is_whole = true;
    return MATCH_TAG;
}

static Match match_tag(const SpellSite *site, Tag *tag) {
    const char *start = site->text.bytes + tag->start, *name = start + 1;
    Match image = site->where & CT_AT_OUTPUT ? match_image(site, tag) : MATCH_NONE;
    if (image != MATCH_NONE)
        return image;
    if (*name == '/') {
        Match match = read_closer(site, tag);
        /* Its name may be only a row's `closer`, which the pairing knows of. */
        return match == MATCH_TAG && look_up(site, tag, tag->name) == MATCH_NONE ? MATCH_NONE : match;
    }
    const char *name_end = skip_name(name, name + LONGEST_NAME + 1);
    if (stopped(site, name, name_end, LONGEST_NAME) == MATCH_MORE)
        return MATCH_MORE;
    Match match = look_up(site, tag, span(name, name_end));
    if (match != MATCH_TAG)
        return match;
    return tag->spell->row->shape == CT_PLACEHOLDER ? MATCH_NONE : read_opener(site, tag, name_end);
}

/* ---- Placeholders and brackets ---- */

/* The end of what could be a placeholder; or else NULL, with how far it got in `*reached`. */
static const char *skip_placeholder(const char *start, const char **reached) {
    const char *cursor = start;
    /*!re2c
        inner = [^\x00-\x1f{}"'];
        "{" (inner \ " ") inner* "}" | "$" [a-z]+ ":" (inner \ [ $])+ "$" | "--" [a-z_]+ "--" { return cursor; }
        "-" | "--" [a-z_]* | "--" [a-z_]+ "-" | "$" [a-z]* | "$" [a-z]+ ":" (inner \ [ $])* | "{" inner* { *reached = cursor; return NULL; }
        * { *reached = start; return NULL; }
    */
}

static Match match_placeholder(const SpellSite *site, Tag *tag) {
    const char *start = site->text.bytes + tag->start, *reached, *end = skip_placeholder(start, &reached);
    if (!end)
        return stopped(site, start, reached, LONGEST_NAME);
    Match match = look_up(site, tag, span(start, end));
    if (match != MATCH_TAG || tag->spell->row->shape != CT_PLACEHOLDER || (is_string(tag->key) && !size_of(tag->key)))
        return match == MATCH_UNKNOWN ? match : MATCH_NONE;
    tag->is_whole = true;
    return finish(site, tag, end);
}

/* Whether only what a nested array holds lies between this `[[[` and a `]]]`. */
static bool opens_array(SpellSite *site, size_t offset) {
    const char *cursor = site->text.bytes + offset, *marker;
    while (offset >= site->no_array_end) {
        /*!re2c
            "]]]" { return true; }
            [0-9] ([eE] sign?)? | [-+.,[\]] | space | ["] ([^\x00\n"\\] | "\\" [^\x00])* ["] | ['] [^\x00\n']* ['] { continue; }
            *     { site->no_array_end = (size_t)(cursor - site->text.bytes); }
        */
    }
    return false;
}

static Match match_word(const SpellSite *site, Tag *tag, ct_value word) {
    size_t left = site->text.length - tag->start, size = left < size_of(word) ? left : size_of(word);
    if (memcmp(site->text.bytes + tag->start, word.as.bytes, size) != 0)
        return MATCH_NONE;
    if (size < size_of(word))
        return site->is_last ? MATCH_NONE : MATCH_MORE;
    return finish(site, tag, site->text.bytes + tag->start + size);
}

static Match match_syntax(const SpellSite *site, Tag *tag, ct_value word) {
    Match match = match_word(site, tag, word);
    return match != MATCH_TAG || ct_syntax_tag(site, word, tag->start, tag->end, tag) ? match : MATCH_NONE;
}

Match ct_match_spell(SpellSite *site, size_t offset, Tag *tag) {
    const char *at = site->text.bytes + offset;
    *tag = (Tag){.start = offset};
    switch (*at) {
    case '<': return match_tag(site, tag);
    case '_': return match_syntax(site, tag, LITERAL("__source_code__begin:"));
    case '[': return match_syntax(site, tag, LITERAL("[[[")) == MATCH_TAG && !opens_array(site, offset) ? MATCH_TAG : MATCH_NONE;
    case ']':
        /* Of a longer row of brackets, the last three close. */
        if (strncmp(at, "]]]", 3) != 0 || at[3] == ']' || !ct_syntax_tag(site, LITERAL("[[["), offset, offset + 3, tag))
            return MATCH_NONE;
        tag->closes = true;
        return MATCH_TAG;
    default: return match_placeholder(site, tag);
    }
}

/* ---- The end of an exact body ---- */

static Match match_fence_end(const SpellSite *site, Tag *closer) {
    const char *start = site->text.bytes + closer->start;
    const char *fence = start + 1 + strspn(start + 1, " \t"), *end = fence + strspn(fence, "`");
    if (end - start > LONGEST_NAME)
        return MATCH_NONE;
    if (stopped(site, start, end, LONGEST_NAME) == MATCH_MORE)
        return MATCH_MORE;
    closer->start -= start[-1] == '\r';
    return end - fence >= 3 ? finish(site, closer, end) : MATCH_NONE;
}

Match ct_match_closer(const SpellSite *site, size_t offset, const Tag *opener, Tag *closer) {
    const char *at = site->text.bytes + offset, *alias = opener->spell->row->closer;
    Match match = MATCH_NONE;
    *closer = (Tag){.start = offset, .spell = opener->spell, .closes = true};
    if (has_form(opener->spell, CT_FORM_VERBATIM))
        match = match_word(site, closer, LITERAL("__source_code__end:"));
    else if (has_form(opener->spell, CT_FORM_FENCE))
        match = *at == '\n' ? match_fence_end(site, closer) : MATCH_NONE;
    else if (*at == '<' && at[1] != '/')
        match = stopped(site, at, at + 1, 1);
    else if (*at == '<' && (match = read_closer(site, closer)) == MATCH_TAG && !same_string(closer->name, opener->name) &&
             !(alias && string_is(closer->name, alias)))
        match = MATCH_NONE;
    closer->name = opener->name;
    return match;
}

Match ct_find_closer(const SpellSite *site, size_t *offset, const Tag *opener, Tag *closer) {
    char first = '<'; /* of the closer */
    if (has_form(opener->spell, CT_FORM_FENCE))
        first = '\n';
    else if (has_form(opener->spell, CT_FORM_VERBATIM))
        first = '_';
    for (const char *at; (at = memchr(site->text.bytes + *offset, first, site->text.length - *offset)); ++*offset) {
        *offset = (size_t)(at - site->text.bytes);
        Match match = ct_match_closer(site, *offset, opener, closer);
        if (match != MATCH_NONE)
            return match;
    }
    *offset = site->text.length;
    return site->is_last ? MATCH_NONE : MATCH_MORE;
}

bool ct_is_opaque(const SpellSite *site, const Tag *opener) {
    if (opener->closes || opener->is_whole || opener->problem || !takes(opener->spell, "body"))
        return false;
    if (has_trait(opener->spell, CT_CODE_BODY))
        return true;
    return site->is_reply && (has_trait(opener->spell, CT_EXACT_BODY) || opener->spell->row->shape == CT_SYNTAX);
}
