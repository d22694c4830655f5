/* Word's equations as linear text, with the brackets and spaces that keep their meaning. */
#include <ctype.h>
#include <utf8proc.h>

#include "ext/host/documents/body.h"
#include "ext/host/intrinsics.h"

/* How each structure is written. `{name}` is the text of the child with that name. `{(name}` is the
 * same, in brackets unless it is one number or sign; `{[name}` leaves a word without brackets too.
 * `{_name}` and `{^name}` are a subscript and a superscript, or nothing if the child is empty. */
static const struct {
    const char *name, *layout;
} layouts[] = {
    {"f", "{(num}/{(den}"},          {"sSup", "{[e}{^sup}"},         {"sSub", "{[e}{_sub}"},
    {"sSubSup", "{[e}{_sub}{^sup}"}, {"sPre", "({_sub}{^sup} {e})"}, {"limLow", "{[e}{_lim}"},
    {"limUpp", "{[e}{^lim}"},
};

static void append(ct_run *run, ct_buffer *line, ct_text text) {
    if (text.length && ct_spend(run, 8 + text.length))
        ct_collect(run, line, text, "the document");
}

static void append_string(ct_run *run, ct_buffer *line, const char *text) {
    append(run, line, (ct_text){text, strlen(text)});
}

/* A setting of a structure, such as `type` in the `fPr` of an `f`. */
static const char *setting(const Element *structure, const char *name, const char *fallback) {
    const Element *found = ct_xml_child(structure->first, name);
    return found ? ct_xml_attribute(found, "val") : fallback;
}

static bool is_bracketed(ct_text text) {
    size_t at = 0;
    for (int depth = 0; at < text.length && (at == 0 || depth > 0); at++)
        depth += (strchr("([{", text.bytes[at]) != NULL) - (strchr(")]}", text.bytes[at]) != NULL);
    return at == text.length && at > 1 && strchr(")]}", text.bytes[at - 1]);
}

static bool needs_brackets(ct_text text, bool may_be_word) {
    size_t characters = 0, digits = 0, letters = 0;
    for (size_t i = 0; i < text.length; i++) {
        unsigned char byte = (unsigned char)text.bytes[i];
        characters += (byte & 0xc0) != 0x80;
        digits += isdigit(byte) || byte == '.';
        letters += byte < 0x80 && isalpha(byte);
    }
    return characters > 1 && digits + (may_be_word ? letters : 0) < characters &&
           !is_bracketed(text);
}

static void append_enclosed(ct_run *run, ct_buffer *line, ct_text text, bool has_brackets) {
    append_string(run, line, has_brackets ? "(" : "");
    append(run, line, text);
    append_string(run, line, has_brackets ? ")" : "");
}

static void append_layout(ct_run *run, ct_buffer *line, const Element *structure,
                          const char *layout) {
    for (const char *field; (field = strchr(layout, '{')); layout = strchr(field, '}') + 1) {
        append(run, line, (ct_text){layout, (size_t)(field - layout)});
        bool has_sign = strchr("([_^", field[1]) != NULL;
        char name[8] = "";
        memcpy(name, field + 1 + has_sign, strcspn(field + 1 + has_sign, "}"));
        ct_text text = ct_equation_text(run, ct_xml_child(structure, name));
        if (text.length && (field[1] == '_' || field[1] == '^'))
            append(run, line, (ct_text){field + 1, 1});
        append_enclosed(run, line, text, has_sign && needs_brackets(text, field[1] == '['));
    }
    append_string(run, line, layout);
}

/* Writes the children named `item`. */
static void append_list(ct_run *run, ct_buffer *line, const Element *list, const char *item,
                        const char *separator) {
    const char *before = "";
    for (const Element *child = list->first; child; child = child->next) {
        if (!ct_xml_is(child, item))
            continue;
        append_string(run, line, before);
        append(run, line, ct_equation_text(run, child));
        before = separator;
    }
}

static void append_function(ct_run *run, ct_buffer *line, const Element *function) {
    append_layout(run, line, function, "{fName}");
    ct_text argument = ct_equation_text(run, ct_xml_child(function, "e"));
    append_enclosed(run, line, argument, !is_bracketed(argument));
}

static void append_root(ct_run *run, ct_buffer *line, const Element *root) {
    ct_text degree = ct_equation_text(run, ct_xml_child(root, "deg"));
    append_layout(run, line, root, degree.length ? "{(e}^(1/" : "√{(e}");
    append_enclosed(run, line, degree, needs_brackets(degree, false));
    append_string(run, line, degree.length ? ")" : "");
}

/* False if the element is no structure that needs signs of its own. */
static bool append_structure(ct_run *run, ct_buffer *line, const Element *element) {
    size_t row = 0;
    while (row < COUNT_OF(layouts) && !ct_xml_is(element, layouts[row].name))
        row++;
    if (ct_xml_is(element, "f") && strcmp(setting(element, "type", ""), "noBar") == 0) {
        append_layout(run, line, element, "{(num} atop {(den}");
    } else if (row < COUNT_OF(layouts)) {
        append_layout(run, line, element, layouts[row].layout);
    } else if (ct_xml_is(element, "rad")) {
        append_root(run, line, element);
    } else if (ct_xml_is(element, "func")) {
        append_function(run, line, element);
    } else if (ct_xml_is(element, "nary")) {
        append_string(run, line, setting(element, "chr", "∫"));
        append_layout(run, line, element, "{_sub}{^sup} {e}");
    } else if (ct_xml_is_one_of(element, "acc groupChr")) {
        append_layout(run, line, element, "{(e}");
        append_string(run, line,
                      setting(element, "chr", ct_xml_is(element, "acc") ? "\u0302" : "⏟"));
    } else if (ct_xml_is(element, "bar")) {
        bool is_above = strcmp(setting(element, "pos", ""), "top") == 0;
        append_layout(run, line, element, is_above ? "overline({e})" : "underline({e})");
    } else {
        return false;
    }
    return true;
}

/* False if the element is no list. */
static bool append_items(ct_run *run, ct_buffer *line, const Element *element) {
    if (ct_xml_is(element, "d")) {
        append_string(run, line, setting(element, "begChr", "("));
        append_list(run, line, element, "e", setting(element, "sepChr", "|"));
        append_string(run, line, setting(element, "endChr", ")"));
    } else if (ct_xml_is(element, "m")) {
        append_list(run, line, element, "mr", "; ");
    } else if (ct_xml_is_one_of(element, "mr eqArr")) {
        append_list(run, line, element, "e", ct_xml_is(element, "mr") ? ", " : "; ");
    } else if (ct_xml_is(element, "oMathPara")) {
        append_list(run, line, element, "oMath", "; ");
    } else {
        return false;
    }
    return true;
}

/* Whether a text starts with a letter or a digit. */
static bool starts_operand(const char *text) {
    int32_t code;
    utf8proc_iterate((const uint8_t *)text, -1, &code);
    utf8proc_category_t category = utf8proc_category(code);
    return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NO;
}

/* Whether two neighbours would be misread without a space between: 3 1/2, x^2 y, 2 3^n. */
static bool needs_space(const Element *left, ct_text before, const Element *right, ct_text after) {
    const char *last = before.bytes + before.length - 1;
    while (last > before.bytes && (*last & 0xc0) == 0x80)
        last--;
    if (!starts_operand(last) || !starts_operand(after.bytes))
        return false;
    return !ct_xml_is(left, "r") || ct_xml_is_one_of(right, "f rad func") ||
           (!ct_xml_is(right, "r") && isdigit((unsigned char)after.bytes[0]));
}

/* Each child is written once the next is known, since a fraction before a factor needs brackets:
 * (1/2)x. */
static void append_children(ct_run *run, ct_buffer *line, const Element *parent) {
    const Element *left = NULL;
    ct_text before = {0};
    for (const Element *right = parent->first; right; right = right->next) {
        ct_text after = ct_equation_text(run, right);
        if (!after.length)
            continue;
        bool is_factor = ct_xml_is(left, "f") && (!ct_xml_is(right, "r") || after.bytes[0] == '(' ||
                                                  starts_operand(after.bytes));
        append_enclosed(run, line, before, is_factor);
        if (left && !is_factor && needs_space(left, before, right, after))
            append_string(run, line, " ");
        left = right;
        before = after;
    }
    append(run, line, before);
}

ct_text ct_equation_text(ct_run *run, const Element *equation) {
    ct_buffer line = {0};
    if (!equation || !ct_spend(run, 40) || ct_xml_is_one_of(equation, "del moveFrom"))
        return (ct_text){0};
    if (ct_xml_is(equation, "r")) {
        for (const Element *child = equation->first; child; child = child->next)
            ct_read_characters(run, &line, child);
    } else if (!append_structure(run, &line, equation) && !append_items(run, &line, equation)) {
        append_children(run, &line, equation);
    }
    return ct_has_failed(run) ? (ct_text){0} : (ct_text){line.bytes, line.size};
}
