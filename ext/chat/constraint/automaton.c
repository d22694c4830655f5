/* Free text, in plain rules.
 *
 * What the text must avoid is put in a trie. A state is the set of the trie's nodes that the text
 * so far may have come to, and each state becomes a rule. No rule leads to a state in which
 * something avoided is complete. */
#include "ext/chat/constraint/print.h"
#include "runtime/number.h"
#include "runtime/unicode.h"

enum {
    LOOSE_SPACE = -1 /* in place of a character: any white space, or none */
};

static const char white_space[] = " \t\r\n";

/* The root is node 0, so 0 also says that there is no child or sibling. */
typedef struct TrieNode {
    int32_t code;
    uint32_t first_child, next_sibling;
    bool is_end;
} TrieNode;

/* In ascending order. */
typedef VECTOR(uint32_t) NodeSet;

typedef struct Automaton {
    Grammar *grammar;
    FreeText text;
    VECTOR(TrieNode) nodes;
    VECTOR(NodeSet) states;
    Terms rules;      /* one for each state */
    ct_value numbers; /* of the states, by their nodes */
    /* If only whole names are avoided: the rest of a text that no name starts with. */
    Term *past_names;
} Automaton;

/* ---- The trie ---- */

static uint32_t child_of(const Automaton *automaton, uint32_t parent, int32_t code) {
    uint32_t child = automaton->nodes.items[parent].first_child;
    while (child && automaton->nodes.items[child].code != code)
        child = automaton->nodes.items[child].next_sibling;
    return child;
}

static void add_to_trie(Automaton *automaton, ct_value avoided) {
    uint32_t node = 0;
    for (const char *at = avoided.as.bytes; at < end_of(avoided);) {
        int32_t code = utf8_next(&at);
        if (code == ' ' && !automaton->text.avoids_only_whole)
            code = LOOSE_SPACE;
        uint32_t child = child_of(automaton, node, code);
        if (!child) {
            TrieNode added = {.code = code,
                              .next_sibling = automaton->nodes.items[node].first_child};
            if (!PUSH(automaton->grammar->run, automaton->nodes, added))
                return;
            child = (uint32_t)automaton->nodes.count - 1;
            automaton->nodes.items[node].first_child = child;
        }
        node = child;
    }
    automaton->nodes.items[node].is_end = true;
}

/* ---- States ---- */

static void insert_node(ct_run *run, NodeSet *set, uint32_t node) {
    size_t at = set->count;
    while (at > 0 && set->items[at - 1] > node)
        at--;
    if ((at > 0 && set->items[at - 1] == node) || !PUSH(run, *set, node))
        return;
    memmove(set->items + at + 1, set->items + at, (set->count - 1 - at) * sizeof node);
    set->items[at] = node;
}

/* White space may be absent, so to come to a node is also to come to a space after it. */
static void reach_node(const Automaton *automaton, NodeSet *set, uint32_t node) {
    do
        insert_node(automaton->grammar->run, set, node);
    while ((node = child_of(automaton, node, LOOSE_SPACE)));
}

/* The state after a character that leads to no node. A sign may start anywhere. */
static NodeSet fresh_state(const Automaton *automaton) {
    NodeSet state = {0};
    if (!automaton->text.avoids_only_whole)
        reach_node(automaton, &state, 0);
    return state;
}

static NodeSet state_after(const Automaton *automaton, NodeSet state, int32_t code) {
    NodeSet next = fresh_state(automaton);
    bool is_white = code > 0 && code <= ' ' && strchr(white_space, code);
    for (size_t i = 0; i < state.count; i++) {
        uint32_t child = child_of(automaton, state.items[i], code);
        if (child)
            reach_node(automaton, &next, child);
        if (is_white && automaton->nodes.items[state.items[i]].code == LOOSE_SPACE)
            reach_node(automaton, &next, state.items[i]);
    }
    return next;
}

static bool has_end(const Automaton *automaton, NodeSet state) {
    for (size_t i = 0; i < state.count; i++)
        if (automaton->nodes.items[state.items[i]].is_end)
            return true;
    return false;
}

/* NULL for a state that the text must not come to. */
static Term *rule_of_state(Automaton *automaton, NodeSet state) {
    ct_run *run = automaton->grammar->run;
    if (!automaton->text.avoids_only_whole && has_end(automaton, state))
        return NULL;
    size_t start = output_size(run);
    for (size_t i = 0; i < state.count; i++) {
        write_integer(run, state.items[i]);
        write_byte(run, ',');
    }
    ct_value key = ct_capture(run, start, STRING_ASCII);
    if (run->failed)
        return NULL;
    ct_value number = ct_item(run, automaton->numbers, key);
    if (is_type(number, CT_INTEGER))
        return automaton->rules.items[number.as.integer];
    Term *rule = ct_open_rule(automaton->grammar, "state");
    ct_put(run, automaton->numbers, key, ct_integer((int64_t)automaton->rules.count));
    return PUSH(run, automaton->states, state) && PUSH(run, automaton->rules, rule) ? rule : NULL;
}

/* ---- Rules ---- */

/* The characters that lead from a state to some node. */
static CharacterSet telling_characters(const Automaton *automaton, NodeSet state) {
    ct_run *run = automaton->grammar->run;
    const TrieNode *nodes = automaton->nodes.items;
    CharacterSet set = {0};
    for (size_t i = 0; i < state.count; i++) {
        const TrieNode *node = &nodes[state.items[i]];
        for (const char *space = white_space; node->code == LOOSE_SPACE && *space; space++)
            set = ct_set_with(run, set, *space, *space);
        for (uint32_t child = node->first_child; child; child = nodes[child].next_sibling)
            if (nodes[child].code != LOOSE_SPACE)
                set = ct_set_with(run, set, nodes[child].code, nodes[child].code);
    }
    return set;
}

static Term *steps_from(Automaton *automaton, NodeSet state) {
    Grammar *grammar = automaton->grammar;
    ct_run *run = grammar->run;
    CharacterSet telling = telling_characters(automaton, state), others = automaton->text.alphabet;
    Terms steps = {0};
    for (size_t i = 0; i < telling.count; i++) {
        CodeRange range = telling.items[i];
        others = ct_set_without(run, others, range.first, range.last);
        for (int32_t code = range.first; code <= range.last; code++) {
            if (!ct_set_has(automaton->text.alphabet, code))
                continue;
            Term *next = rule_of_state(automaton, state_after(automaton, state, code));
            PUSH(run, steps, SEQUENCE(grammar, ct_one_character(grammar, code), next));
        }
    }
    Term *fresh = automaton->past_names ? automaton->past_names
                                        : rule_of_state(automaton, fresh_state(automaton));
    PUSH(run, steps, SEQUENCE(grammar, ct_character_term(grammar, others), fresh));
    return ct_choice(grammar, steps.items, steps.count);
}

Term *ct_spell_out_free_text(Grammar *grammar, FreeText text) {
    ct_run *run = grammar->run;
    /* To count as well would take a rule for each state and each count. */
    if (!text.avoids_only_whole && (text.least > 1 || text.most != UNLIMITED)) {
        CharacterSet safe = ct_set_without_signs(run, text.alphabet, text.avoided);
        return ct_repeat(grammar, ct_character_term(grammar, safe), text.least, text.most);
    }
    Automaton automaton = {.grammar = grammar, .text = text, .numbers = ct_map(run)};
    if (!PUSH(run, automaton.nodes, (TrieNode){0}))
        return NULL;
    ct_items avoided = ct_items_of(run, text.avoided);
    for (size_t i = 0; i < avoided.count; i++)
        add_to_trie(&automaton, avoided.values[i]);
    if (text.avoids_only_whole)
        automaton.past_names =
            ct_rule(grammar, "name",
                    ct_repeat(grammar, ct_character_term(grammar, text.alphabet), 0, text.most));
    NodeSet start = {0};
    reach_node(&automaton, &start, 0);
    Term *whole = text.least ? steps_from(&automaton, start) : rule_of_state(&automaton, start);
    for (size_t i = 0; i < automaton.rules.count && !run->failed; i++) {
        NodeSet state = automaton.states.items[i];
        Term *steps = steps_from(&automaton, state);
        automaton.rules.items[i]->as.rule.body =
            has_end(&automaton, state) ? steps : optional_term(grammar, steps);
    }
    return whole;
}
