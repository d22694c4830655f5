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

/* Adds what one file holds to the configuration so far. */
static void add_config(ct_run *run, ct_value config, ct_value source) {
    ct_entries entries = ct_entries_of(run, ct_chat_config(run, source));
    for (size_t i = 0; i < entries.count; i++) {
        ct_entry entry = entries.values[i];
        ct_entries templates =
            ct_is_mapping(entry.value) ? ct_entries_of(run, entry.value) : (ct_entries){0};
        for (size_t j = 0; j < templates.count; j++)
            ct_put(run, ct_item(run, config, entry.key), templates.values[j].key,
                   templates.values[j].value);
        if (!ct_is_mapping(entry.value))
            ct_put(run, config, entry.key, entry.value);
    }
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

ct_value ct_read_chat_config(ct_run *run, const char *path) {
    ct_value config = ct_chat_config(run, ct_none());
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
