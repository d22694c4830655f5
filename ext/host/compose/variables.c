/* The values of the `AICODE_` variables, from the folders as AiCode lays them out. */
#include "ext/host/compose/compose.h"

#include <string.h>
#include <strings.h>
#include <time.h>

#include "ext/host/front_matter.h"

/* AiCode's own bounds; the lengths are in UTF-16 units. */
enum {
    LONGEST_DESCRIPTION = 500,
    LONGEST_RULES = 32000,
    SKILL_LEVELS = 4
};

static ct_value cut(ct_value string, size_t units) {
    ct_text text = ct_text_of(string);
    size_t size = 0;
    for (size_t used = 0; size < text.length; size++) {
        uint8_t byte = (uint8_t)text.bytes[size];
        if ((used += byte >= 0xf0 ? 2 : (byte & 0xc0) != 0x80) > units)
            break;
    }
    return ct_failed(string) ? string : ct_borrow(text.bytes, size, false);
}

static bool is_blank(ct_run *run, const char *start, const char *end) {
    return ct_text_of(
               ct_string_method(run, "strip", ct_borrow(start, (size_t)(end - start), false)))
               .length == 0;
}

/* A file that cannot be read as it should be costs only itself. */
static void go_on_without(ct_run *run, const char *what) {
    if (!ct_has_failed(run) || ct_last_error(run)->kind != CT_ERROR_DATA)
        return;
    const ct_error *error = ct_last_error(run);
    ct_recover(run);
    ct_notice(run, "%s:%u: %s; %s", error->name, error->line, error->message, what);
}

/* A skill, a subagent or a memory. */
typedef struct Item {
    Definition definition;
    ct_value description;
} Item;

static const ct_class item_class = {.name = "item"};

/* Adds an item under its name in lower case, unless the folder had that name. */
static void add_item(ct_run *run, ct_value items, Folder folder, const char *file, ct_value name,
                     bool needs_body) {
    ct_text text = ct_text_of(ct_folder_read(run, folder, file));
    if (ct_has_failed(run)) {
        go_on_without(run, "the file is left out");
        return;
    }
    const char *path = ct_folder_path(run, folder, file);
    ct_text yaml = ct_front_matter(text);
    yaml = yaml.length < text.length ? yaml : (ct_text){0};
    ct_value fields = yaml.bytes ? ct_parse_yaml(run, path, yaml.bytes, yaml.length) : ct_none();
    go_on_without(run, "its front matter is left out");
    fields = ct_failed(fields) ? ct_none() : fields;
    size_t start = yaml.bytes ? yaml.length + strlen("---") : 0;
    ct_value body =
        ct_string_method(run, "strip", ct_borrow(text.bytes + start, text.length - start, false));
    Item *item = ct_allocate(run, sizeof *item);
    if (ct_has_failed(run) || (needs_body && ct_text_of(body).length == 0))
        return;
    ct_value given = ct_one_line(run, ct_get(run, fields, "name"));
    name = ct_text_of(given).length ? given : ct_one_line(run, name);
    size_t skipped = needs_body ? (size_t)(body.as.bytes - text.bytes) : 0;
    *item = (Item){.definition = {.path = path,
                                  .name = name,
                                  .inject = ct_get(run, fields, "inject"),
                                  .skipped = ct_borrow(text.bytes, skipped, false),
                                  .body = body},
                   .description = cut(ct_one_line(run, ct_get(run, fields, "description")),
                                      LONGEST_DESCRIPTION)};
    ct_value key = ct_string_method(run, "lower", name);
    if (!ct_has_failed(run) && ct_type_of(ct_item(run, items, key)) == CT_UNDEFINED)
        ct_put(run, items, key, ct_object(run, &item_class, item));
}

/* NULL if there is none, or if it is disabled. */
static const Item *item_at(ct_run *run, ct_value items, ct_value key) {
    return ct_is_mapping(items) ? ct_self(ct_item(run, items, key), &item_class) : NULL;
}

static const char *find_file(ct_run *run, Folder folder, ct_items names, const char *wanted) {
    for (size_t i = 0; i < names.count; i++)
        if (strcasecmp(names.values[i].as.bytes, wanted) == 0 &&
            ct_folder_kind(run, folder, names.values[i].as.bytes) == KIND_FILE)
            return names.values[i].as.bytes;
    return NULL;
}

static void add_skills(ct_run *run, ct_value items, Folder folder, ct_value folder_name,
                       int level) {
    ct_items names = ct_folder_names(run, folder);
    const char *file = find_file(run, folder, names, "SKILL.md");
    if (level > 1 && (file || (file = find_file(run, folder, names, "CLAUDE.md"))))
        add_item(run, items, folder, file, folder_name, false);
    for (size_t i = 0; i < names.count && level < SKILL_LEVELS && !ct_has_failed(run); i++)
        if (ct_folder_kind(run, folder, names.values[i].as.bytes) == KIND_FOLDER)
            add_skills(run, items, ct_subfolder(run, folder, names.values[i].as.bytes),
                       names.values[i], level + 1);
}

/* The items in `skills`, `agents` or `memory` of an .aicode folder. */
static ct_value items_in(ct_run *run, Folder base, const char *part) {
    Folder folder = ct_subfolder(run, base, part);
    ct_value items = ct_map(run);
    if (strcmp(part, "skills") == 0) {
        add_skills(run, items, folder, TEXT(""), 1);
        return items;
    }
    ct_items names = ct_folder_names(run, folder);
    for (size_t i = 0; i < names.count && !ct_has_failed(run); i++) {
        ct_text name = ct_text_of(names.values[i]);
        if (name.length > 3 && strcasecmp(name.bytes + name.length - 3, ".md") == 0 &&
            ct_folder_kind(run, folder, name.bytes) == KIND_FILE)
            add_item(run, items, folder, name.bytes, ct_borrow(name.bytes, name.length - 3, false),
                     strcmp(part, "agents") == 0);
    }
    return items;
}

/* A broken list is an error: going on would switch on what the user switched off. */
static void remove_disabled(ct_run *run, ct_value items, Folder base, const char *file) {
    ct_text text = ct_folder_kind(run, base, file) == KIND_FILE
                       ? ct_text_of(ct_folder_read(run, base, file))
                       : (ct_text){0};
    if (!text.length || is_blank(run, text.bytes, text.bytes + text.length))
        return;
    ct_value disabled =
        ct_get(run, ct_parse_json(run, ct_folder_path(run, base, file), text.bytes, text.length),
               "disabled");
    ct_items names = ct_is_list(disabled) ? ct_items_of(run, disabled) : (ct_items){0};
    for (size_t i = 0; i < names.count; i++)
        ct_put(run, items, ct_string_method(run, "lower", ct_to_string(run, names.values[i])),
               ct_none());
}

/* Adds a line for each item that has, or lacks, a namesake among `others`. */
static void add_lines(ct_run *run, ct_value lines, ct_value items, const char *blank,
                      ct_value others, bool has_namesake) {
    ct_items keys =
        ct_has_failed(run)
            ? (ct_items){0}
            : ct_items_of(run, ct_call_intrinsic(run, CT_FILTER, "sort",
                                                 &(ct_arguments){.values = &items, .count = 1}));
    for (size_t i = 0; i < keys.count; i++) {
        const Item *item = item_at(run, items, keys.values[i]);
        if (!item || (item_at(run, others, keys.values[i]) != NULL) != has_namesake)
            continue;
        ct_append(run, lines,
                  ct_format(run, "- %.*s: %.*s%s", CT_STRING_ARGS(item->definition.name),
                            CT_STRING_ARGS(item->description),
                            ct_text_of(item->description).length ? "" : blank));
    }
}

static Folder home_of(const ct_layers *layers) {
    return (Folder){layers->home, ".aicode", false};
}

static Folder project_of(const ct_layers *layers) {
    return (Folder){layers->workspace, ".aicode", true};
}

/* The items of the home and the project, less those that a file of `settings` disables. */
static ct_value merged_items(ct_run *run, const ct_layers *layers, const char *folder,
                             const char *settings) {
    ct_value items = items_in(run, home_of(layers), folder);
    ct_entries own = ct_entries_of(run, items_in(run, project_of(layers), folder));
    for (size_t i = 0; i < own.count; i++)
        ct_put(run, items, own.values[i].key, own.values[i].value);
    remove_disabled(run, items, home_of(layers), settings);
    remove_disabled(run, items, project_of(layers), settings);
    return items;
}

static ct_value merged_list(ct_run *run, const ct_layers *layers, const char *folder,
                            const char *settings) {
    ct_value lines = ct_list(run);
    add_lines(run, lines, merged_items(run, layers, folder, settings), "（无描述）", ct_undefined(),
              false);
    return ct_join(run, lines, "\n");
}

bool ct_find_subagent(ct_run *run, const ct_layers *layers, Definition *definition) {
    ct_value items = merged_items(run, layers, "agents", "agents.json");
    ct_value name = ct_mended_string(run, layers->subagent, strlen(layers->subagent));
    ct_value key = ct_string_method(run, "lower", name);
    if (ct_has_failed(run))
        return false;
    const Item *item = item_at(run, items, key);
    if (item) {
        *definition = item->definition;
        return true;
    }
    ct_items known = ct_items_of(run, items);
    if (ct_type_of(ct_item(run, items, key)) == CT_NONE) {
        ct_fail_as(run, CT_ERROR_NOT_FOUND, "agents.json disables the subagent '%.*s'",
                   CT_STRING_ARGS(name));
        return false;
    }
    ct_fail_as(run, CT_ERROR_NOT_FOUND,
               "neither %s nor %s has a subagent '%.*s' in its .aicode/agents",
               ct_name_setting(run, "home").text, ct_name_setting(run, "workspace").text,
               CT_STRING_ARGS(name));
    ct_suggest_among(run, key, known);
    return false;
}

static void set_memory(ct_run *run, ct_value variables, Folder home, Folder project) {
    ct_value global = items_in(run, home, "memory"), own = items_in(run, project, "memory");
    ct_value global_lines = ct_list(run), own_lines = ct_list(run);
    add_lines(run, global_lines, global, "无", own, false);
    add_lines(run, own_lines, own, "无", global, true);
    add_lines(run, own_lines, own, "无", global, false);
    ct_set(run, variables, "AICODE_MEMORY_GLOBAL", ct_join(run, global_lines, "\n"));
    ct_set(run, variables, "AICODE_MEMORY_PROJECT", ct_join(run, own_lines, "\n"));
}

static ct_value rules_in(ct_run *run, Folder folder) {
    const char *file =
        ct_folder_kind(run, folder, "AGENTS.md") == KIND_FILE ? "AGENTS.md" : "CLAUDE.md";
    if (ct_folder_kind(run, folder, file) != KIND_FILE)
        return TEXT("");
    ct_value rules = ct_string_method(run, "strip", ct_folder_read(run, folder, file));
    ct_value kept = cut(rules, LONGEST_RULES);
    return ct_text_of(kept).length < ct_text_of(rules).length
               ? ct_format(run, "%.*s\n…（规则过长，已截断）", CT_STRING_ARGS(kept))
               : rules;
}

static ct_value today(ct_run *run) {
    struct tm local;
    localtime_r(&(time_t){ct_now(run)}, &local);
    return ct_format(run, "%04d-%02d-%02d", local.tm_year + 1900, local.tm_mon + 1, local.tm_mday);
}

ct_value ct_aicode_variables(ct_run *run, const ct_layers *layers, ct_value data) {
    Folder home = home_of(layers), project = project_of(layers);
    ct_value variables = ct_map(run);
    ct_set(run, variables, "AICODE_SKILLS", merged_list(run, layers, "skills", "skills.json"));
    /* A subagent cannot start another. */
    ct_set(run, variables, "AICODE_SUBAGENTS",
           subagent_of(layers) ? TEXT("") : merged_list(run, layers, "agents", "agents.json"));
    set_memory(run, variables, home, project);
    ct_set(run, variables, "AICODE_PROJECT_RULES_GLOBAL", rules_in(run, home));
    ct_set(run, variables, "AICODE_PROJECT_RULES_PROJECT",
           rules_in(run, (Folder){layers->workspace, NULL, true}));
    ct_set(run, variables, "AICODE_WORKSPACE",
           layers->workspace ? TEXT("~/workspace") : TEXT("（未选择工作区）"));
    ct_set(run, variables, "AICODE_ENVIRONMENT", TEXT("本地容器（PRoot）"));
    ct_set(run, variables, "AICODE_DATE", today(run));
    ct_set(run, variables, "AICODE_SUBAGENT_NAME", TEXT(""));
    ct_entries given =
        ct_type_of(data) == CT_UNDEFINED ? (ct_entries){0} : ct_entries_of(run, data);
    for (size_t i = 0; i < given.count; i++)
        ct_put(run, variables, given.values[i].key, given.values[i].value);
    if (ct_type_of(ct_get(run, variables, "AICODE_PROJECT_RULES")) == CT_UNDEFINED)
        ct_set(run, variables, "AICODE_PROJECT_RULES",
               ct_get(run, variables, "AICODE_PROJECT_RULES_PROJECT"));
    return ct_has_failed(run) ? ct_bare(CT_FAILED) : variables;
}
