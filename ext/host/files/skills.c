/* Choosing skills by the front matter of their SKILL.md files. */
#include "ext/host/files/markup.h"
#include "ext/host/files/spells.h"
#include "ext/host/front_matter.h"

#define SKILL_FILE "SKILL.md"

/* The attributes of one tag. Each is a list of strings, or undefined if it was not given. An empty
 * list, from an attribute that data left blank, matches no skill. */
typedef struct Selection {
    ct_value names, name_parts, groups, experts;
    const struct Selection *older;
} Selection;

typedef struct Skill {
    ct_value name, description; /* strings */
    ct_value groups, experts;   /* lists */
} Skill;

/* ---- Front matter ---- */

/* A YAML list, or a comma list. */
static ct_value values_of(ct_run *run, ct_value field) {
    if (!ct_is_list(field))
        return ct_comma_list(run, ct_one_line(run, field));
    ct_items items = ct_items_of(run, field);
    ct_value values = ct_list(run);
    for (size_t i = 0; i < items.count; i++)
        ct_append(run, values, ct_one_line(run, items.values[i]));
    return values;
}

static ct_value folder_name(ct_run *run, const char *path) {
    const char *end = ct_file_name(path) - 1, *slash = memrchr(path, '/', (size_t)(end - path));
    const char *start = slash ? slash + 1 : path;
    return ct_string(run, start, (size_t)(end - start));
}

static ct_value read_fields(ct_run *run, const char *path) {
    ct_value file = ct_file_text(run, path);
    if (ct_failed(file))
        return file;
    ct_text yaml = ct_front_matter(ct_text_of(file));
    ct_value fields = yaml.bytes ? ct_parse_yaml(run, path, yaml.bytes, yaml.length) : ct_none();
    if (ct_failed(fields) || ct_is_mapping(fields))
        return fields;
    return ct_fail(run, "it does not start with 'name:' and 'description:' between '---' lines");
}

/* A broken skill is skipped with a notice. Otherwise one bad file would fail every user's prompt.
 */
static bool read_skill(ct_run *run, const char *path, Skill *skill) {
    ct_value fields = read_fields(run, path);
    if (ct_failed(fields)) {
        const char *reason = ct_recover_file_error(run);
        if (reason)
            ct_missing(run, "the skill %s is left out: %s", path, reason);
        return false;
    }
    skill->name = ct_one_line(run, ct_get(run, fields, "name"));
    skill->description = ct_one_line(run, ct_get(run, fields, "description"));
    skill->groups = values_of(run, ct_get(run, fields, "group"));
    skill->experts = values_of(run, ct_get(run, fields, "expert"));
    if (ct_is_string(skill->name) && ct_text_of(skill->name).length == 0)
        skill->name = folder_name(run, path);
    return !ct_has_failed(run);
}

/* ---- Selecting ---- */

static bool shares_item(ct_run *run, ct_value wanted, ct_value values) {
    ct_items items = ct_items_of(run, values);
    for (size_t i = 0; i < items.count; i++)
        if (ct_is_listed(run, wanted, items.values[i]))
            return true;
    return false;
}

static bool contains_any_part(ct_run *run, ct_value parts, ct_text name) {
    ct_items items = ct_items_of(run, parts);
    for (size_t i = 0; i < items.count && ct_spend(run, 2 + name.length / 8); i++)
        if (contains_text(name, ct_text_of(items.values[i])))
            return true;
    return false;
}

/* Whole names and parts of names add up: a skill needs to match only one of the two lists. */
static bool matches_name(ct_run *run, const Selection *wanted, ct_value name) {
    bool by_name = ct_is_list(wanted->names), by_part = ct_is_list(wanted->name_parts);
    return (!by_name && !by_part) || (by_name && ct_is_listed(run, wanted->names, name)) ||
           (by_part && contains_any_part(run, wanted->name_parts, ct_text_of(name)));
}

static bool selects(ct_run *run, const Selection *wanted, const Skill *skill) {
    bool by_group = ct_is_list(wanted->groups);
    /* Beside `groups`, `experts` narrows only the skills that have an expert. */
    bool by_expert =
        ct_is_list(wanted->experts) && (!by_group || ct_length(run, skill->experts) > 0);
    return matches_name(run, wanted, skill->name) &&
           (!by_group || shares_item(run, wanted->groups, skill->groups)) &&
           (!by_expert || shares_item(run, wanted->experts, skill->experts));
}

static bool any_selects(ct_run *run, const Selection *selection, const Skill *skill) {
    while (selection && ct_spend(run, 8) && !selects(run, selection, skill))
        selection = selection->older;
    return selection && !ct_has_failed(run);
}

static ct_value list_skills(ct_run *run, const char *folder, const Selection *selections) {
    if (!folder)
        return ct_bare(CT_FAILED);
    ct_items files = ct_items_of(run, ct_list_folder(run, folder, true));
    ct_value lines = ct_list(run);
    for (size_t i = 0; i < files.count && !ct_has_failed(run); i++) {
        const char *path = ct_join_path(run, folder, ct_to_cstring(run, files.values[i]));
        Skill skill;
        if (path && strcmp(ct_file_name(path), SKILL_FILE) == 0 && read_skill(run, path, &skill) &&
            any_selects(run, selections, &skill))
            ct_append(run, lines,
                      ct_format(run, "- %.*s: %.*s", CT_STRING_ARGS(skill.name),
                                CT_STRING_ARGS(skill.description)));
    }
    return ct_write_one_per_line(run, ct_sorted_names(run, lines));
}

/* ---- The spells ---- */

static ct_value list_if_given(ct_run *run, ct_value attribute) {
    return ct_is_string(attribute) ? ct_comma_list(run, attribute) : ct_undefined();
}

static Selection selection_of(ct_run *run, ct_value names, ct_value name_parts, ct_value groups,
                              ct_value experts) {
    return (Selection){list_if_given(run, names), list_if_given(run, name_parts),
                       list_if_given(run, groups), list_if_given(run, experts), NULL};
}

/* The `<select>` tags that have run and that their `<skills>` has not yet used. They are passed
 * this way, and not as text in the body, so that data cannot forge one. */
static const Selection **pending_selections(ct_run *run) {
    static const char key;
    return ct_slot(run, &key, sizeof(const Selection *));
}

static ct_value select_skills(ct_run *run, const ct_value *args) {
    const Selection **newest = pending_selections(run);
    Selection *selection = newest ? ct_allocate(run, sizeof *selection) : NULL;
    if (selection) {
        *selection = selection_of(run, ct_undefined(), args[2], args[0], args[1]);
        selection->older = *newest;
        *newest = selection;
        ct_keep(run);
    }
    return nothing(run);
}

static ct_value shared_skills(ct_run *run, const ct_value *args) {
    const Selection **newest = pending_selections(run);
    if (!newest)
        return ct_bare(CT_FAILED);
    bool has_attributes = ct_is_string(args[0]) || ct_is_string(args[1]) || ct_is_string(args[2]);
    if (!has_attributes && !ct_is_string(args[3]) && !ct_has_root(run))
        return ct_borrow_text(ct_ctext("<skills>")); /* a prompt that mentions another tool's tag */

    Selection own = selection_of(run, args[0], args[1], ct_undefined(), args[2]);
    own.older = *newest;
    *newest = NULL;
    return list_skills(run, ct_path_in_place(run, PLACE_SKILLS, ct_undefined()),
                       has_attributes || !ct_is_string(args[3]) ? &own : own.older);
}

static ct_value own_skills(ct_run *run, const ct_value *args) {
    Selection own = selection_of(run, args[0], ct_undefined(), ct_undefined(), ct_undefined());
    return list_skills(
        run, ct_path_in_place(run, PLACE_PERSONAL, ct_borrow_text(ct_ctext("skills"))), &own);
}

static const ct_intrinsic rows[] = {
    {FILE_SPELL("15.1, 15.2", CT_IN_TEMPLATES, "skills", "names?, names_like?, experts?, body?",
                shared_skills,
                "A line `- name: description` for each skill that its attributes or a `<select>` "
                "in it choose."),
     .traits = CT_EVERYDAY | CT_OMITS_BLANKS, .accepts = ct_has_select_tag},
    {FILE_SPELL("15.1", CT_IN_TEMPLATES, "select", "groups?, experts?, name_like?", select_skills,
                "Adds the skills that match all of these comma lists."),
     .within = "skills", .traits = CT_OMITS_BLANKS},
    {FILE_SPELL("15.3", CT_IN_TEMPLATES, "my_skills", "names?", own_skills,
                "The same lines for the user's own skills, in `skills/` in the user's folder."),
     .traits = CT_OMITS_BLANKS},
};

bool ct_define_skills(ct_engine *engine) {
    return ct_define(engine, rows, COUNT_OF(rows));
}
