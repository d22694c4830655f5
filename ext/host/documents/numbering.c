#include "ext/host/documents/numbering.h"

#include <stdlib.h>

#include "ext/host/intrinsics.h"

enum {
    LEVELS = 9,
    MOST_LINKS = 32, /* from one style or definition to the next, which may go round in a circle */
    LINK_STEPS = 40,
};

/* A list (`num`), a definition (`abstractNum`) or a style, with what has been counted of it. */
typedef struct Record {
    const Element *element;
    int64_t counts[LEVELS];   /* of a definition */
    bool has_counted[LEVELS]; /* for a definition, since its level last started; for a list, ever */
} Record;

/* Each has the records by their ids. */
struct Numbering {
    ct_run *run;
    ct_value lists, definitions, styles;
};

static const ct_class record_class = {.name = "record", .protocol = CT_RECORD};

/* Word keeps a setting in the attribute `val` of a child. It is "" if there is none. */
static const char *setting_of(const Element *parent, const char *name) {
    return ct_xml_attribute(ct_xml_child(parent, name), "val");
}

static int64_t number_in(const char *text) {
    long number = strtol(text, NULL, 10);
    return number < 0 || number > INT32_MAX ? 0 : number;
}

static ct_value index_children(ct_run *run, const Element *root, const char *name, const char *id) {
    ct_value index = ct_map(run);
    for (const Element *child = root ? root->first : NULL; child; child = child->next) {
        Record *record = ct_xml_is(child, name) ? ct_allocate(run, sizeof *record) : NULL;
        if (record) {
            *record = (Record){.element = child};
            ct_set(run, index, ct_xml_attribute(child, id), ct_object(run, &record_class, record));
        }
    }
    return index;
}

Numbering *ct_numbering_new(ct_run *run, const Element *lists, const Element *styles) {
    Numbering *numbering = ct_allocate(run, sizeof *numbering);
    if (!numbering)
        return NULL;
    *numbering =
        (Numbering){.run = run,
                    .lists = index_children(run, lists, "num", "numId"),
                    .definitions = index_children(run, lists, "abstractNum", "abstractNumId"),
                    .styles = index_children(run, styles, "style", "styleId")};
    return ct_has_failed(run) ? NULL : numbering;
}

static Record *find(const Numbering *numbering, ct_value index, const char *id) {
    ct_run *run = numbering->run;
    return *id && ct_spend(run, LINK_STEPS) ? ct_self(ct_get(run, index, id), &record_class) : NULL;
}

static const Element *list_settings_of(const Element *paragraph_or_style) {
    return ct_xml_child(ct_xml_child(paragraph_or_style, "pPr"), "numPr");
}

/* The paragraph's own setting, or else that of its style, or of a style that this is based on. */
static const char *inherited(const Numbering *numbering, const Element *paragraph,
                             const char *name) {
    const char *value = setting_of(list_settings_of(paragraph), name);
    const char *style_id = setting_of(ct_xml_child(paragraph, "pPr"), "pStyle");
    for (int links = 0; !*value && links < MOST_LINKS; links++) {
        const Record *style = find(numbering, numbering->styles, style_id);
        if (!style)
            break;
        value = setting_of(list_settings_of(style->element), name);
        style_id = setting_of(style->element, "basedOn");
    }
    return value;
}

/* A definition may only name a style, whose own list has the real one. */
static Record *definition_of(const Numbering *numbering, const Record *list) {
    Record *definition = NULL;
    for (int links = 0; list && links < MOST_LINKS; links++) {
        definition =
            find(numbering, numbering->definitions, setting_of(list->element, "abstractNumId"));
        if (!definition)
            break;
        const Record *style =
            find(numbering, numbering->styles, setting_of(definition->element, "numStyleLink"));
        if (!style)
            break;
        list = find(numbering, numbering->lists,
                    setting_of(list_settings_of(style->element), "numId"));
    }
    return definition;
}

/* The list of one paragraph. */
typedef struct List {
    ct_run *run;
    Record *own, *definition;
    const Element *levels[LEVELS];  /* with the list's own changes to the definition; or NULL */
    const char *new_starts[LEVELS]; /* where the list starts again, the number; or NULL */
} List;

static void read_levels(List *list, const Element *parent) {
    for (const Element *child = parent->first; child && ct_spend(list->run, 8);
         child = child->next) {
        int64_t level = number_in(ct_xml_attribute(child, "ilvl"));
        if (level >= LEVELS)
            continue;
        if (ct_xml_is(child, "lvl"))
            list->levels[level] = child;
        if (ct_xml_child(child, "lvl"))
            list->levels[level] = ct_xml_child(child, "lvl");
        if (ct_xml_child(child, "startOverride"))
            list->new_starts[level] = setting_of(child, "startOverride");
    }
}

/* Without a level of its own, a paragraph has the one that is tied to its style. */
static int64_t level_of(const Numbering *numbering, const List *list, const Element *paragraph) {
    const char *given = inherited(numbering, paragraph, "ilvl");
    const char *style_id = setting_of(ct_xml_child(paragraph, "pPr"), "pStyle");
    for (int level = 0; !*given && *style_id && level < LEVELS; level++)
        if (strcmp(setting_of(list->levels[level], "pStyle"), style_id) == 0)
            return level;
    return number_in(given);
}

/* A level starts again after any above it, unless it names the lowest one that does that. */
static bool restarts_after(const List *list, int64_t level, int64_t above) {
    const char *lowest = setting_of(list->levels[level], "lvlRestart");
    return !*lowest || above < number_in(lowest);
}

static void count(const List *list, int64_t counted) {
    Record *definition = list->definition;
    /* A level above that has had no paragraph yet counts as if it had had its first. */
    for (int64_t level = 0; level <= counted; level++) {
        if (list->new_starts[level] && !list->own->has_counted[level])
            definition->counts[level] = number_in(list->new_starts[level]);
        else if (!definition->has_counted[level])
            definition->counts[level] = number_in(setting_of(list->levels[level], "start"));
        else if (level == counted)
            definition->counts[level]++;
        definition->has_counted[level] = list->own->has_counted[level] = true;
    }
    for (int64_t level = counted + 1; level < LEVELS; level++)
        if (restarts_after(list, level, counted))
            definition->has_counted[level] = false;
}

static bool is_on(const Element *level, const char *flag) {
    const char *value = setting_of(level, flag);
    return ct_xml_child(level, flag) && strcmp(value, "0") != 0 && strcmp(value, "false") != 0;
}

/* In a level's pattern, %1 stands for the count of the first level, and so on. */
static ct_value write_label(const List *list, const Element *level) {
    ct_run *run = list->run;
    ct_value parts = ct_list(run);
    for (const char *at = setting_of(level, "lvlText"); *at && ct_spend(run, LINK_STEPS);) {
        if (at[0] == '%' && at[1] >= '1' && at[1] <= '9') {
            int shown = at[1] - '1';
            const char *format =
                is_on(level, "isLgl") ? "decimal" : setting_of(list->levels[shown], "numFmt");
            ct_append(run, parts, ct_numeral(run, format, list->definition->counts[shown]));
            at += 2;
        } else {
            size_t length = 1 + strcspn(at + 1, "%");
            ct_append(run, parts, ct_borrow(at, length, false));
            at += length;
        }
    }
    return ct_join(run, parts, "");
}

/* Tracked changes are read as if accepted, so a deleted paragraph does not count. */
static bool is_deleted(const Element *paragraph) {
    const Element *mark = ct_xml_child(ct_xml_child(paragraph, "pPr"), "rPr");
    return ct_xml_child(mark, "del") || ct_xml_child(mark, "moveFrom");
}

ct_text ct_number_paragraph(Numbering *numbering, const Element *paragraph) {
    const ct_text none = {"", 0};
    List list = {.run = numbering->run};
    list.own = find(numbering, numbering->lists, inherited(numbering, paragraph, "numId"));
    list.definition = definition_of(numbering, list.own);
    if (!list.own || !list.definition || is_deleted(paragraph))
        return none;
    read_levels(&list, list.definition->element);
    read_levels(&list, list.own->element);
    int64_t level = level_of(numbering, &list, paragraph);
    if (level >= LEVELS || !list.levels[level])
        return none;
    count(&list, level);
    if (strcmp(setting_of(list.levels[level], "numFmt"), "bullet") == 0)
        return none;
    ct_value label = write_label(&list, list.levels[level]);
    return ct_failed(label) ? none : ct_text_of(label);
}
