/* Node references: `{{writer:3}}`, `{{a:2|b}}` and `{{@name}}`. */
#include "grammar/parser.h"

#include "runtime/unicode.h"

enum {
    COUNT_ALL = -1
};

/* What is no positive number means 1, as it does in MCP Agent Graph. */
static int64_t count_of(ct_value text) {
    if (string_is(text, "all"))
        return COUNT_ALL;
    int64_t count = 0;
    for (const char *at = text.as.bytes + (size_of(text) && text.as.bytes[0] == '+');
         at < end_of(text); at++) {
        if (!is_ascii_digit(*at))
            return 1;
        count = count < INT32_MAX ? count * 10 + (*at - '0') : count;
    }
    return count ? count : 1;
}

static Nodes add_member(Parser *parser, Anchor anchor, Nodes arguments, ct_value member) {
    const char *colon = memchr(member.as.bytes, ':', size_of(member));
    ct_value name = trimmed(colon ? substring(member, member.as.bytes, colon) : member);
    int64_t count = colon ? count_of(trimmed(substring(member, colon + 1, end_of(member)))) : 1;
    if (size_of(name) == 0)
        return arguments;
    return appended(appended(arguments, ct_node_constant(parser, anchor, name)),
                    ct_node_constant(parser, anchor, ct_integer(count)));
}

Node *ct_node_reference(Parser *parser, const Token *token) {
    ct_value inside = token->value;
    Anchor anchor = ANCHOR(token);
    if (size_of(inside) && inside.as.bytes[0] == '@') {
        Node *name = ct_node_constant(
            parser, anchor, trimmed(substring(inside, inside.as.bytes + 1, end_of(inside))));
        return with_variant(ct_node(parser, NODE_INCLUDE, anchor, name, NULL, NULL),
                            WITH_CONTEXT | NOTICE_MISSING);
    }
    bool has_labels = memchr(inside.as.bytes, '|', size_of(inside));
    Nodes arguments = only(ct_node_constant(parser, anchor, ct_boolean(has_labels)));
    for (const char *at = inside.as.bytes, *end; at <= end_of(inside); at = end + 1) {
        end = memchr(at, '|', (size_t)(end_of(inside) - at));
        end = end ? end : end_of(inside);
        arguments = add_member(parser, anchor, arguments, substring(inside, at, end));
    }
    Node *call = ct_node_builtin(parser, anchor, LITERAL(ROW_REFERENCE), arguments.first);
    return ct_node(parser, NODE_PRINT, anchor, call, NULL, NULL);
}
