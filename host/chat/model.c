/* Finding a model's chat templates and special tokens, wherever it keeps them. */
#include <fcntl.h>
#include <string.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "host/folder.h"
#include "host/system.h"

static bool ends_with(const char *text, const char *ending) {
    size_t length = strlen(text), size = strlen(ending);
    return length >= size && strcasecmp(text + length - size, ending) == 0;
}

/* A token may be given as a record, with its text in `content`. */
static ct_value token_text(ct_run *run, ct_value token) {
    return ct_is_mapping(token) ? ct_get(run, token, "content") : token;
}

static void add_tokens(ct_run *run, ct_value config, ct_value source) {
    ct_entries entries = ct_is_mapping(source) ? ct_entries_of(run, source) : (ct_entries){0};
    for (const ct_entry *entry = entries.values; entry && entry < entries.values + entries.count;
         entry++) {
        const char *key = ct_to_cstring(run, entry->key);
        if (key && ends_with(key, "_token") &&
            ct_type_of(token_text(run, entry->value)) == CT_STRING) {
            ct_put(run, config, entry->key, token_text(run, entry->value));
        } else if (key && strcmp(key, "additional_special_tokens") == 0 &&
                   ct_is_list(entry->value)) {
            ct_items tokens = ct_items_of(run, entry->value);
            ct_value texts = ct_list(run);
            for (size_t i = 0; i < tokens.count; i++)
                ct_append(run, texts, token_text(run, tokens.values[i]));
            ct_put(run, config, entry->key, texts);
        }
    }
}

/* One template, a list of `{name, template}`, or a mapping of them. */
static void add_templates(ct_run *run, ct_value templates, ct_value given) {
    if (ct_type_of(given) == CT_STRING)
        ct_set(run, templates, "default", given);
    ct_items items =
        ct_is_list(given) || ct_is_mapping(given) ? ct_items_of(run, given) : (ct_items){0};
    for (size_t i = 0; i < items.count; i++) {
        ct_value name = ct_is_list(given) ? ct_get(run, items.values[i], "name") : items.values[i];
        ct_value source = ct_is_list(given) ? ct_get(run, items.values[i], "template")
                                            : ct_item(run, given, name);
        if (ct_type_of(name) != CT_STRING || ct_type_of(source) != CT_STRING)
            ct_fail_as(run, CT_ERROR_DATA,
                       "each named chat template must have a name and a template, as text");
        ct_put(run, templates, name, source);
    }
}

static void add_config(ct_run *run, ct_value config, ct_value source) {
    if (ct_failed(source))
        return;
    add_templates(run, ct_get(run, config, "chat_template"), ct_get(run, source, "chat_template"));
    add_tokens(run, config, source);
    add_tokens(run, config, ct_get(run, source, "extra_special_tokens"));
}

static ct_value read_gguf(ct_run *run, const char *path) {
    struct stat status;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    /* The file may be gigabytes, of which only the first pages are touched. */
    void *bytes =
        descriptor < 0 || fstat(descriptor, &status) != 0
            ? MAP_FAILED
            : mmap(NULL, (size_t)status.st_size + 1, PROT_READ, MAP_PRIVATE, descriptor, 0);
    ct_close_quietly(descriptor);
    if (bytes == MAP_FAILED) {
        ct_fail_system(run, "read", path);
        return ct_bare(CT_FAILED);
    }
    ct_value config = ct_parse_gguf(run, path, bytes, (size_t)status.st_size);
    munmap(bytes, (size_t)status.st_size + 1);
    return config;
}

static bool add_json(ct_run *run, ct_value config, const char *path) {
    ct_value source = ct_read_data(run, path);
    add_config(run, config, source);
    return !ct_failed(source);
}

/* Later files win, as they do in transformers. */
static bool add_folder(ct_run *run, ct_value config, Folder folder, const char *main_config) {
    const char *const configs[] = {"special_tokens_map.json", "chat_template.json", main_config};
    ct_value templates = ct_get(run, config, "chat_template");
    for (size_t i = 0; i < COUNT_OF(configs); i++)
        if (ct_folder_kind(run, folder, configs[i]) == KIND_FILE &&
            !add_json(run, config, ct_folder_path(run, folder, configs[i])))
            return false;
    if (ct_folder_kind(run, folder, "chat_template.jinja") == KIND_FILE)
        ct_set(run, templates, "default", ct_folder_read(run, folder, "chat_template.jinja"));
    Folder more = ct_subfolder(run, folder, "additional_chat_templates");
    ct_items names = ct_folder_names(run, more);
    for (size_t i = 0; i < names.count; i++) {
        ct_text name = ct_text_of(names.values[i]);
        if (ends_with(name.bytes, ".jinja"))
            ct_put(run, templates, ct_borrow(name.bytes, name.length - 6, false),
                   ct_folder_read(run, more, name.bytes));
    }
    names = ct_length(run, templates) == 0 ? ct_folder_names(run, folder) : (ct_items){0};
    for (size_t i = 0; i < names.count && ct_length(run, templates) == 0; i++)
        if (ends_with(names.values[i].as.bytes, ".gguf"))
            add_config(run, config,
                       read_gguf(run, ct_folder_path(run, folder, names.values[i].as.bytes)));
    return true;
}

static ct_value new_config(ct_run *run) {
    ct_value config = ct_map(run);
    ct_set(run, config, "chat_template", ct_map(run));
    return config;
}

ct_value ct_chat_config(ct_run *run, ct_value source) {
    ct_value config = new_config(run);
    add_config(run, config, source);
    return ct_has_failed(run) || ct_failed(source) ? ct_bare(CT_FAILED) : config;
}

ct_value ct_read_chat_config(ct_run *run, const char *path) {
    ct_value config = new_config(run);
    const char *slash = strrchr(path, '/');
    bool is_read = true;
    if (ct_folder_kind(run, (Folder){.root = path}, NULL) == KIND_FOLDER) {
        is_read = add_folder(run, config, (Folder){.root = path}, "tokenizer_config.json");
    } else if (ends_with(path, ".gguf")) {
        add_config(run, config, read_gguf(run, path));
    } else if (!ends_with(path, ".json")) {
        ct_text source = ct_read_file(run, path, ct_run_limits(run)->source, "source");
        if (source.bytes && ct_check_encoding(run, path, &source))
            ct_set(run, ct_get(run, config, "chat_template"), "default",
                   ct_borrow(source.bytes, source.length, false));
    } else if ((is_read = add_json(run, config, path)) &&
               ct_length(run, ct_get(run, config, "chat_template")) == 0) {
        /* Newer models keep the template in a file beside their configuration. */
        const char *folder =
            slash ? ct_to_cstring(run, ct_borrow(path, (size_t)(slash - path) + 1, false)) : ".";
        is_read = add_folder(run, config, (Folder){.root = folder}, slash ? slash + 1 : path);
    }
    if (is_read && ct_length(run, ct_get(run, config, "chat_template")) == 0)
        ct_fail_as(run, CT_ERROR_DATA, "this model has no chat template");
    if (is_read && !ct_has_failed(run))
        return config;
    ct_fail_in(run, path, (ct_text){0}, 0);
    return ct_bare(CT_FAILED);
}
