/* Finding a model's chat templates and special tokens, wherever it keeps them. */
#include <fcntl.h>
#include <string.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ext/host/folder.h"
#include "ext/host/system.h"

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

/* Reads a file that may be gigabytes, of which only the first pages are touched. */
static ct_value read_mapped(ct_run *run, const char *path,
                            ct_value (*parse)(ct_run *, const char *, const char *, size_t)) {
    struct stat status;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    void *bytes =
        descriptor < 0 || fstat(descriptor, &status) != 0
            ? MAP_FAILED
            : mmap(NULL, (size_t)status.st_size + 1, PROT_READ, MAP_PRIVATE, descriptor, 0);
    ct_close_quietly(descriptor);
    if (bytes == MAP_FAILED) {
        ct_fail_system(run, "read", path);
        return ct_bare(CT_FAILED);
    }
    ct_value config = parse(run, path, bytes, (size_t)status.st_size);
    munmap(bytes, (size_t)status.st_size + 1);
    return config;
}

/* Only a regular file is looked at, since the bytes of a pipe can be read only once. */
static bool is_gguf(const char *path) {
    char magic[4];
    struct stat status;
    int descriptor =
        stat(path, &status) == 0 && S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    bool has_magic = descriptor >= 0 && read(descriptor, magic, sizeof magic) == sizeof magic &&
                     memcmp(magic, "GGUF", sizeof magic) == 0;
    ct_close_quietly(descriptor);
    return has_magic || ends_with(path, ".gguf");
}

/* Of a tokenizer.json, this parses only the list of added tokens, and not the vocabulary. */
static ct_value parse_added_tokens(ct_run *run, const char *name, const char *bytes,
                                   size_t length) {
    static const char key[] = "\"added_tokens\"";
    const char *end = bytes + length, *found = memmem(bytes, length, key, sizeof key - 1);
    const char *start = found ? memchr(found, '[', (size_t)(end - found)) : NULL;
    ct_value config = ct_map(run);
    ct_value tokens =
        start ? ct_parse_json(run, name, start, ct_json_length(start, (size_t)(end - start)))
              : ct_none();
    return !ct_failed(tokens) && ct_set(run, config, "added_tokens", tokens) ? config
                                                                             : ct_bare(CT_FAILED);
}

static ct_value read_json_in(ct_run *run, Folder folder, const char *name) {
    return ct_folder_kind(run, folder, name) == KIND_FILE
               ? ct_read_data(run, ct_folder_path(run, folder, name))
               : ct_none();
}

/* Templates in files of their own replace all that the JSON has. */
static void add_template_files(ct_run *run, ct_value config, Folder folder) {
    ct_value templates = ct_map(run);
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
    if (ct_length(run, templates) > 0)
        ct_set(run, config, "chat_template", templates);
}

static bool has_template(ct_run *run, ct_value config) {
    return ct_length(run, ct_get(run, config, "chat_template")) > 0;
}

/* Later files win, as they do in transformers. */
static bool add_folder(ct_run *run, ct_value config, Folder folder, const char *main_name) {
    ct_value older = read_json_in(run, folder, "chat_template.json"),
             main_config = ct_failed(older) ? older : read_json_in(run, folder, main_name);
    bool has_decoder = ct_is_mapping(ct_get(run, main_config, "added_tokens_decoder"));
    ct_value map = ct_failed(main_config) || has_decoder
                       ? main_config
                       : read_json_in(run, folder, "special_tokens_map.json");
    ct_value added =
        !ct_failed(map) && ct_folder_kind(run, folder, "tokenizer.json") == KIND_FILE
            ? read_mapped(run, ct_folder_path(run, folder, "tokenizer.json"), parse_added_tokens)
            : map;
    if (ct_failed(added))
        return false;
    const ct_value sources[] = {older, main_config, map, added};
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        add_config(run, config, sources[i]);
    add_template_files(run, config, folder);
    ct_items names = has_template(run, config) ? (ct_items){0} : ct_folder_names(run, folder);
    for (size_t i = 0; i < names.count && !has_template(run, config) && !ct_has_failed(run); i++) {
        const char *path = ct_folder_path(run, folder, names.values[i].as.bytes);
        if (path && is_gguf(path))
            add_config(run, config, read_mapped(run, path, ct_parse_gguf));
    }
    return true;
}

/* A tokenizer_config.json stands for its folder. So does other JSON that has no template. */
static bool add_json(ct_run *run, ct_value config, const char *path) {
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    const char *folder =
        slash ? ct_to_cstring(run, ct_borrow(path, (size_t)(name - path), false)) : ".";
    ct_value source = ct_read_data(run, path);
    add_config(run, config, source);
    if (ct_failed(source) ||
        (has_template(run, config) && strcmp(name, "tokenizer_config.json") != 0))
        return !ct_failed(source);
    return add_folder(run, config, (Folder){.root = folder}, name);
}

ct_value ct_read_chat_config(ct_run *run, const char *path) {
    ct_value config = ct_chat_config(run, ct_none());
    bool is_read = true;
    if (ct_folder_kind(run, (Folder){.root = path}, NULL) == KIND_FOLDER) {
        is_read = add_folder(run, config, (Folder){.root = path}, "tokenizer_config.json");
    } else if (is_gguf(path)) {
        add_config(run, config, read_mapped(run, path, ct_parse_gguf));
    } else if (ends_with(path, ".json")) {
        is_read = add_json(run, config, path);
    } else {
        ct_text source = ct_read_file(run, path, ct_run_limits(run)->source, "source");
        if (source.bytes && ct_check_encoding(run, path, &source))
            ct_set(run, ct_get(run, config, "chat_template"), "default",
                   ct_borrow(source.bytes, source.length, false));
    }
    if (is_read && !has_template(run, config))
        ct_fail_as(run, CT_ERROR_DATA, "this model has no chat template");
    if (is_read && !ct_has_failed(run))
        return config;
    ct_fail_in(run, path, (ct_text){0}, 0);
    return ct_bare(CT_FAILED);
}
