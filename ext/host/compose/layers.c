/* Which fragment each number gets, from the four layers. */
#include "ext/host/compose/compose.h"

#include <string.h>

static bool is_digit(char byte) {
    return byte >= '0' && byte <= '9';
}

/* The number of `NN-name.md`; -1 for any other name. */
static int number_of(ct_text name) {
    const char *bytes = name.bytes;
    bool is_fragment = name.length >= 7 && is_digit(bytes[0]) && is_digit(bytes[1]) &&
                       bytes[2] == '-' && strcmp(bytes + name.length - 3, ".md") == 0;
    return is_fragment ? (bytes[0] - '0') * 10 + bytes[1] - '0' : -1;
}

/* AiCode orders names by UTF-16 unit, where what is past U+FFFF comes before U+E000. */
static bool sorts_before(const char *left, const char *right) {
    while (*left && *left == *right)
        left++, right++;
    unsigned first = (uint8_t)*left, second = (uint8_t)*right;
    return first + (first == 0xee || first == 0xef ? 0x20 : 0) <
           second + (second == 0xee || second == 0xef ? 0x20 : 0);
}

static void read_fragment(ct_run *run, Folder folder, Fragment *fragment) {
    ct_value file = ct_folder_read(run, folder, fragment->name);
    ct_text rest = ct_text_of(ct_string_method(run, "lstrip", file));
    if (ct_has_failed(run))
        return;
    const char *close = rest.length >= 7 && memcmp(rest.bytes, "<!--", 4) == 0
                            ? memmem(rest.bytes + 4, rest.length - 4, "-->", 3)
                            : NULL;
    const char *body = close ? close + 3 : rest.bytes;
    fragment->summary = ct_string_method(
        run, "strip",
        close ? ct_borrow(rest.bytes + 4, (size_t)(close - rest.bytes) - 4, false) : TEXT(""));
    fragment->body = ct_string_method(
        run, "strip", ct_borrow(body, rest.length - (size_t)(body - rest.bytes), false));
    if (!ct_has_failed(run))
        fragment->skipped =
            ct_borrow(file.as.bytes, (size_t)(fragment->body.as.bytes - file.as.bytes), false);
}

/* The first name of each number in a layer. */
static void list_layer(ct_run *run, Folder folder, const char *names[NUMBERS]) {
    ct_items listed = ct_folder_names(run, folder);
    for (size_t i = 0; i < listed.count && !ct_has_failed(run); i++) {
        const char *name = listed.values[i].as.bytes;
        int number = number_of(ct_text_of(listed.values[i]));
        if (ct_folder_kind(run, folder, name) != KIND_FILE)
            continue;
        if (number < 0) {
            ct_notice(run,
                      "%s is ignored: a fragment's name is two digits, a hyphen, a name and .md",
                      ct_folder_path(run, folder, name));
            continue;
        }
        const char *other = names[number];
        names[number] = !other || sorts_before(name, other) ? name : other;
        if (other)
            ct_notice(run, "%s is ignored: %s has the same number",
                      ct_folder_path(run, folder, names[number] == name ? other : name),
                      names[number]);
    }
}

/* A local file counts only under the exact name of a built-in one. */
static void list_local(ct_run *run, Folder folder, const char *const builtin[NUMBERS],
                       const char *names[NUMBERS]) {
    ct_items listed = ct_folder_names(run, folder);
    for (size_t i = 0; i < listed.count && !ct_has_failed(run); i++) {
        const char *name = listed.values[i].as.bytes;
        int number = number_of(ct_text_of(listed.values[i]));
        if (ct_folder_kind(run, folder, name) != KIND_FILE)
            continue;
        if (number >= 0 && builtin[number] && strcmp(builtin[number], name) == 0)
            names[number] = name;
        else
            ct_notice(run, "%s is ignored: no built-in fragment has this name",
                      ct_folder_path(run, folder, name));
    }
}

static void offer(ct_run *run, Fragment *fragment, const Folder *folders, Layer layer,
                  const char *name) {
    const char *path = ct_folder_path(run, folders[layer], name);
    if (fragment->name) {
        ct_append(run, fragment->hidden, ct_mended_string(run, path, strlen(path)));
        return;
    }
    *fragment = (Fragment){.name = name, .path = path, .layer = layer, .hidden = ct_list(run)};
    read_fragment(run, folders[layer], fragment);
}

void ct_select_numbered(ct_run *run, const Folder *folders, bool takes_builtin,
                        Selection *selection) {
    const char *names[LAYER_COUNT][NUMBERS] = {0};
    list_layer(run, folders[LAYER_PROJECT], names[LAYER_PROJECT]);
    list_layer(run, folders[LAYER_GLOBAL], names[LAYER_GLOBAL]);
    if (takes_builtin && folders[LAYER_BUILTIN].root) {
        list_layer(run, folders[LAYER_BUILTIN], names[LAYER_BUILTIN]);
        list_local(run, folders[LAYER_LOCAL], names[LAYER_BUILTIN], names[LAYER_LOCAL]);
    } else if (takes_builtin) {
        list_layer(run, folders[LAYER_LOCAL], names[LAYER_LOCAL]);
    }
    for (int layer = 0; layer < LAYER_COUNT; layer++)
        for (int number = 0; number < NUMBERS && !ct_has_failed(run); number++)
            if (names[layer][number])
                offer(run, &selection->fragments[number], folders, (Layer)layer,
                      names[layer][number]);
}

bool ct_select_on_demand(ct_run *run, const Folder *folders, const char *name, Fragment *fragment) {
    for (int layer = LAYER_GLOBAL; layer < LAYER_COUNT && !ct_has_failed(run); layer++)
        if (ct_folder_kind(run, folders[layer], name) == KIND_FILE)
            offer(run, fragment, folders, (Layer)layer, name);
    return fragment->name != NULL;
}

static void select_asked(ct_run *run, const Folder *folders, const char *name, Fragment *fragment) {
    if (strncmp(name, "agent/", 6) != 0 || strchr(name + 6, '/') || name[6] == '.') {
        ct_fail(run, "an on-demand fragment is named agent/NAME.md, not '%s'", name);
        return;
    }
    if (ct_select_on_demand(run, folders, name, fragment))
        return;
    ct_value known = ct_list(run);
    for (int layer = LAYER_GLOBAL; layer < LAYER_COUNT && !ct_has_failed(run); layer++) {
        ct_items others = ct_folder_names(run, ct_subfolder(run, folders[layer], "agent"));
        for (size_t i = 0; i < others.count; i++)
            ct_append(run, known, ct_format(run, "agent/%s", others.values[i].as.bytes));
    }
    ct_value wanted = ct_mended_string(run, name, strlen(name));
    ct_items names = ct_items_of(run, known);
    ct_fail_as(run, CT_ERROR_NOT_FOUND, "no global, local or built-in layer has the fragment '%s'",
               name);
    ct_suggest_among(run, wanted, names);
}

Selection *ct_select_fragments(ct_run *run, const ct_layers *layers) {
    const char *given[] = {layers->project, layers->global, layers->local,
                           layers->builtin, layers->home,   layers->workspace};
    bool has_layer = false;
    for (size_t i = 0; i < COUNT_OF(given); i++) {
        has_layer |= given[i] != NULL;
        if (given[i] && ct_folder_kind(run, (Folder){.root = given[i]}, NULL) != KIND_FOLDER)
            ct_fail_as(run, CT_ERROR_DATA, "there is no folder %s", given[i]);
    }
    if (!has_layer)
        ct_fail_as(
            run, CT_ERROR_DATA,
            "there is nothing to compose: give a layer's folder (%s, %s, %s or %s), or %s or %s",
            ct_name_setting(run, "builtin").text, ct_name_setting(run, "local").text,
            ct_name_setting(run, "global").text, ct_name_setting(run, "project").text,
            ct_name_setting(run, "home").text, ct_name_setting(run, "workspace").text);
    const Folder folders[LAYER_COUNT] = {
        layers->project ? (Folder){layers->project, NULL, true}
                        : (Folder){layers->workspace, ".aicode/prompts.custom", true},
        layers->global ? (Folder){.root = layers->global}
                       : (Folder){layers->home, ".aicode/prompts.custom", false},
        layers->local ? (Folder){.root = layers->local}
                      : (Folder){layers->home, ".aicode/prompts", false},
        {.root = layers->builtin},
    };
    Selection *selection = ct_has_failed(run) ? NULL : ct_allocate(run, sizeof *selection);
    if (!selection)
        return NULL;
    memset(selection, 0, sizeof *selection);
    if (layers->fragment && subagent_of(layers)) {
        ct_fail_as(run, CT_ERROR_SETTING, "%s and %s do not go together",
                   ct_name_setting(run, "fragment").text, ct_name_setting(run, "subagent").text);
    } else if (layers->fragment) {
        select_asked(run, folders, layers->fragment, selection->fragments);
    } else if (subagent_of(layers)) {
        ct_select_for_subagent(run, layers, folders, selection);
    } else {
        bool takes_builtin = ct_folder_kind(run, folders[LAYER_GLOBAL], ".no-builtin") != KIND_FILE;
        selection->tidies = takes_builtin;
        ct_select_numbered(run, folders, takes_builtin, selection);
    }
    return ct_has_failed(run) ? NULL : selection;
}
