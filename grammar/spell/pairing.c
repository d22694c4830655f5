/* Pairs opening and closing tags, for templates and replies alike. The nodes after an opener become
 * its body when it closes, so each is moved once, and a tag that never closes costs nothing more.
 */
#include "grammar/spell/spell.h"

#include "runtime/unicode.h"

static ct_value look_up(ct_run *run, const Map *map, ct_value name) {
    const ct_entry *entry = map ? ct_map_find(run, map, name) : NULL;
    return entry ? entry->value : ct_undefined();
}

static void remember(ct_run *run, Map **map, ct_value name, ct_value value) {
    if (*map || (*map = map_new(run, 4)))
        ct_map_put(run, *map, name, value);
}

static void append(Pairing *pairing, Node *node) {
    node->next = NULL;
    if (pairing->last)
        pairing->last->next = node;
    else
        pairing->first = node;
    pairing->last = node;
}

static Node *insert_text(Pairing *pairing, Node *after, const char *start, const char *end) {
    Node *text = allocate(pairing->site->run, sizeof *text);
    if (!text)
        return after;
    *text = (Node){.kind = NODE_TEXT,
                   .place = after->place,
                   .start = after->end,
                   .end = after->end + (uint32_t)(end - start),
                   .value = make_string(start, (size_t)(end - start), 0),
                   .next = after->next};
    return after->next = text;
}

void ct_revert_to_text(Pairing *pairing, Node *node) {
    const Tag *tag = node->tag;
    const Attribute *attribute = tag->attributes;
    /* Nothing in the attributes of a reply's tag is filled in, so it becomes one piece of text. */
    const Node *written = pairing->site->is_reply ? NULL : node->attributes;
    const char *end = end_of(tag->spelling);
    bool was_last = pairing->last == node;
    *node = (Node){.kind = NODE_TEXT,
                   .place = node->place,
                   .start = node->start,
                   .end = written ? written->start : node->end,
                   .next = node->next,
                   .value = substring(tag->spelling, tag->spelling.as.bytes,
                                      written ? attribute->value.as.bytes : end)};
    /* In a template, the attributes' values may hold expressions, which are still filled in. */
    for (; written; written = written->next, attribute++) {
        Node *after = node->next;
        for (node->next = written->body; node->next;)
            node = node->next;
        node->next = after;
        node = insert_text(pairing, node, end_of(attribute->value),
                           written->next ? attribute[1].value.as.bytes : end);
    }
    if (was_last)
        pairing->last = node;
}

void ct_refuse_tag(ct_run *run, Node *node, const char *problem) {
    const Tag *tag = node->tag;
    bool is_tag =
        !tag->spell || tag->spell->row->shape == CT_TAG || has_form(tag->spell, CT_FORM_THINKING);
    node->kind = NODE_ERROR;
    node->value =
        ct_format(run, is_tag ? "<%.*s> %s" : "'%.*s' %s", STRING_ARGS(tag->name), problem);
}

/* Another tool's markup, such as `<read_file><path>…`. */
static bool starts_with_foreign_tag(const Node *body) {
    while (body && body->kind == NODE_TEXT && size_of(trimmed(body->value)) == 0)
        body = body->next;
    if (!body || body->kind != NODE_TEXT)
        return false;
    ct_value text = trimmed(body->value);
    return text.as.bytes[0] == '<' && size_of(text) > 1 &&
           (is_ascii_letter(text.as.bytes[1]) || (uint8_t)text.as.bytes[1] >= 0x80);
}

static bool accepts_body(const Pairing *pairing, const Node *opener, size_t end) {
    const Tag *tag = opener->tag;
    if (has_trait(tag->spell, CT_NAME_BODY) && starts_with_foreign_tag(opener->next))
        return false;
    return !tag->spell->row->accepts || tag->spell->row->accepts((ct_text){
                                            pairing->site->text.bytes + tag->end, end - tag->end});
}

/* Makes the nodes after an opener its body. */
static void enclose(Pairing *pairing, Node *opener, size_t end) {
    opener->kind = NODE_SPELL;
    opener->variant = has_trait(opener->tag->spell, CT_EXACT_BODY | CT_CODE_BODY) ||
                      has_form(opener->tag->spell, CT_FORM_THINKING);
    opener->body = opener->next;
    opener->next = NULL;
    opener->tag->end = opener->end = (uint32_t)end;
    opener->tag->is_enclosing = true;
    opener->height = 1;
    pairing->last = opener;
    for (const Node *child = opener->body; child; child = child->next) {
        opener->holds |= child->holds;
        opener->height = child->height >= opener->height ? child->height + 1 : opener->height;
    }
    if (opener->height > pairing->site->run->limits.nesting)
        ct_refuse_tag(pairing->site->run, opener,
                      ct_nesting_problem(pairing->site->run, "nests spells deeper than the limit"));
}

static Node *pop(Pairing *pairing) {
    Opener opener = pairing->open.items[--pairing->open.count];
    remember(pairing->site->run, &pairing->open_names, opener.node->tag->name, opener.hidden);
    return opener.node;
}

/* Whether an opener that needs a body and never gets one is ordinary text, and not a mistake. */
static bool is_text_if_unclosed(const Pairing *pairing, const Tag *tag) {
    if (tag->spell->row->shape == CT_SYNTAX)
        return !has_form(tag->spell, CT_FORM_VERBATIM);
    if (has_trait(tag->spell, CT_MAY_BE_TEXT) && !pairing->site->is_reply)
        return true;
    return has_trait(tag->spell, CT_EVERYDAY) && tag->attribute_count == 0;
}

static void leave_unclosed(Pairing *pairing, Node *opener, size_t end) {
    const Tag *tag = opener->tag;
    const Binding *spell = tag->spell;
    remember(pairing->site->run, &pairing->abandoned, tag->name, ct_none());
    if (has_trait(spell, CT_RUNS_TO_END))
        enclose(pairing, opener, end);
    else if (!needs_body(spell))
        opener->kind = NODE_SPELL;
    else if (is_text_if_unclosed(pairing, tag))
        ct_revert_to_text(pairing, opener);
    else
        ct_refuse_tag(pairing->site->run, opener, "is never closed");
}

static bool is_closer_of(const Tag *opener, ct_value name) {
    const char *alias = opener->spell->row->closer;
    return same_string(opener->name, name) || (alias && string_is(name, alias));
}

/* Whether a closer has the first word of a name such as `set:task.pin`, as `</set>` does. */
static bool nearly_closes(const Tag *opener, ct_value name) {
    const char *colon = memchr(opener->name.as.bytes, ':', size_of(opener->name));
    size_t word = colon ? (size_t)(colon - opener->name.as.bytes) : 0;
    return colon && size_of(name) >= word &&
           same_bytes(name.as.bytes, opener->name.as.bytes, word) &&
           (size_of(name) == word || name.as.bytes[word] == ':');
}

/* The position among the open tags of the one that a closer ends; undefined if there is none. */
static ct_value opener_position(const Pairing *pairing, ct_value name) {
    if (pairing->open.count == 0)
        return ct_undefined();
    const Tag *innermost = pairing->open.items[pairing->open.count - 1].node->tag;
    ct_value exact = look_up(pairing->site->run, pairing->open_names, name);
    return is_closer_of(innermost, name) || (is_undefined(exact) && nearly_closes(innermost, name))
               ? ct_integer((int64_t)pairing->open.count - 1)
               : exact;
}

bool ct_pairing_is_open(const Pairing *pairing, ct_value name) {
    return !is_undefined(opener_position(pairing, name));
}

static bool close_tag(Pairing *pairing, Node *closer) {
    const Tag *tag = closer->tag;
    ct_value position = opener_position(pairing, tag->name);
    if (is_undefined(position)) {
        /* A spell that takes no body is someone else's tag if it is given one. */
        ct_value bare = look_up(pairing->site->run, pairing->bare, tag->name);
        Node *opener = is_undefined(bare) ? NULL : (Node *)bare.as.object;
        if (opener && opener->kind != NODE_TEXT)
            ct_revert_to_text(pairing, opener);
        append(pairing, closer);
        ct_revert_to_text(pairing, closer);
        return false;
    }
    while (pairing->open.count > (size_t)position.as.integer + 1)
        leave_unclosed(pairing, pop(pairing), tag->start);
    Node *opener = pop(pairing);
    if (!is_closer_of(opener->tag, tag->name)) {
        enclose(pairing, opener, tag->end);
        ct_refuse_tag(pairing->site->run, opener,
                      "ends in a closing tag with another name; repeat its whole name there");
    } else if (accepts_body(pairing, opener, tag->start)) {
        opener->tag->closer = tag;
        enclose(pairing, opener, tag->end);
    } else {
        ct_revert_to_text(pairing, opener);
        append(pairing, closer);
        ct_revert_to_text(pairing, closer);
    }
    return true;
}

bool ct_pairing_add(Pairing *pairing, Node *node) {
    ct_run *run = pairing->site->run;
    const Tag *tag = node->kind == NODE_TAG ? node->tag : NULL;
    if (tag && tag->closes)
        return close_tag(pairing, node);
    append(pairing, node);
    if (!tag)
        return true;
    if (tag->problem || tag->is_whole || !takes(tag->spell, "body")) {
        node->kind = NODE_SPELL;
        if (tag->problem)
            ct_refuse_tag(run, node, tag->problem);
        if (!tag->is_whole && !takes(tag->spell, "body"))
            remember(run, &pairing->bare, tag->name,
                     (ct_value){CT_INTEGER, {.object = (Object *)node}});
    } else if (PUSH(run, pairing->open,
                    (Opener){node, look_up(run, pairing->open_names, tag->name)})) {
        remember(run, &pairing->open_names, tag->name,
                 ct_integer((int64_t)pairing->open.count - 1));
    }
    return true;
}

void ct_pairing_finish(Pairing *pairing, size_t offset) {
    while (pairing->open.count > 0)
        leave_unclosed(pairing, pop(pairing), offset);
}
