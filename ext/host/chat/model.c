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

/* Adds what one file holds to the configuration so far. False if that file could not be read, or
 * has the wrong shape. */
static bool add_config(ct_run *run, ct_value config, const char *path, ct_value source) {
    if (ct_failed(source))
        return false;
    if (!ct_is_mapping(source))
        ct_fail_as(run, CT_ERROR_DATA, "a model's configuration must be a mapping, not %s",
                   ct_type_name(source));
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
    if (ct_has_failed(run))
        ct_fail_in(run, path, (ct_text){0}, 0);
    return !ct_has_failed(run);
}

/* A clone that was made without Git LFS has a few lines of text in place of each large file. */
static bool refuse_pointer(ct_run *run, const char *path, ct_text file) {
    static const char start[] = "version ", digest[] = "\noid sha256:";
    enum {
        LARGEST_POINTER = 1024
    };
    if (file.length < strlen(start) || file.length > LARGEST_POINTER ||
        memcmp(file.bytes, start, strlen(start)) != 0 ||
        !memmem(file.bytes, file.length, digest, strlen(digest)))
        return false;
    ct_fail_as(run, CT_ERROR_DATA,
               "this is only a Git LFS pointer; 'git lfs pull' fetches the file itself");
    ct_fail_in(run, path, (ct_text){0}, 0);
    return true;
}

/* Reads a file that may be gigabytes, of which only the first pages are touched. */
static ct_value read_mapped(ct_run *run, const char *path,
                            ct_value (*parse)(ct_run *, const char *, const char *, size_t)) {
    struct stat status;
    int descriptor = ct_open_unguarded(path, O_RDONLY);
    void *bytes =
        descriptor < 0 || fstat(descriptor, &status) != 0
            ? MAP_FAILED
            : mmap(NULL, (size_t)status.st_size + 1, PROT_READ, MAP_PRIVATE, descriptor, 0);
    ct_close_quietly(descriptor);
    if (bytes == MAP_FAILED) {
        ct_fail_system(run, "read", path);
        return ct_bare(CT_FAILED);
    }
    ct_text file = {bytes, (size_t)status.st_size};
    ct_value config =
        refuse_pointer(run, path, file) ? ct_bare(CT_FAILED) : parse(run, path, bytes, file.length);
    munmap(bytes, file.length + 1);
    return config;
}

/* Only a regular file is looked at, since the bytes of a pipe can be read only once. */
static bool is_gguf(const char *path) {
    char magic[4];
    struct stat status;
    int descriptor = stat(path, &status) == 0 && S_ISREG(status.st_mode)
                         ? ct_open_unguarded(path, O_RDONLY)
                         : -1;
    bool has_magic = descriptor >= 0 && read(descriptor, magic, sizeof magic) == sizeof magic &&
                     memcmp(magic, "GGUF", sizeof magic) == 0;
    ct_close_quietly(descriptor);
    return has_magic || ends_with(path, ".gguf");
}

static bool is_json_space(char byte) {
    return byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n';
}

static const char *skip_space(const char *at, const char *end) {
    while (at < end && is_json_space(*at))
        at++;
    return at;
}

/* The text of the list of added tokens, in a file that starts and ends as an object does. NULL
 * bytes for any other file. */
static ct_text find_added_tokens(const char *bytes, size_t length) {
    static const char key[] = "\"added_tokens\"";
    const char *end = bytes + length, *at = skip_space(bytes, end);
    while (end > at && is_json_space(end[-1]))
        end--;
    if (at == end || *at != '{' || end[-1] != '}' ||
        !(at = memmem(at, (size_t)(end - at), key, strlen(key))))
        return (ct_text){0};
    at = skip_space(at + strlen(key), end);
    if (*at != ':' || *(at = skip_space(at + 1, end)) != '[')
        return (ct_text){0};
    return (ct_text){at, ct_json_length(at, (size_t)(end - at))};
}

/* The vocabulary of a tokenizer.json is many megabytes, so only the list of added tokens is parsed.
 * If anything is unusual, the whole file is, which also gives an error its true place. */
static ct_value parse_added_tokens(ct_run *run, const char *name, const char *bytes,
                                   size_t length) {
    if (length > ct_run_limits(run)->data) {
        ct_fail_too_large(run, name, ct_run_limits(run)->data, "data");
        return ct_bare(CT_FAILED);
    }
    ct_text list = find_added_tokens(bytes, length);
    ct_value tokens =
        list.bytes ? ct_parse_json(run, name, list.bytes, list.length) : ct_bare(CT_FAILED);
    if (ct_failed(tokens)) {
        ct_recover(run);
        ct_value whole = ct_parse_json(run, name, bytes, length);
        if (!ct_is_mapping(whole))
            return whole;
        tokens = ct_get(run, whole, "added_tokens");
    }
    ct_value config = ct_map(run);
    return ct_set(run, config, "added_tokens", tokens) ? config : ct_bare(CT_FAILED);
}

static ct_value read_json(ct_run *run, const char *path) {
    ct_text file = ct_read_file(run, path, ct_run_limits(run)->data, "data");
    if (!file.bytes || refuse_pointer(run, path, file))
        return ct_bare(CT_FAILED);
    return ct_parse_json(run, path, file.bytes, file.length);
}

/* A link whose target is gone counts, so that reading it fails: a model cache is made of links. */
static bool has_file(ct_run *run, Folder folder, const char *name) {
    struct stat status;
    return lstat(ct_folder_path(run, folder, name), &status) == 0;
}

/* Adds a JSON file if the folder has it, and gives what it holds; undefined if there is none. */
static ct_value add_json_in(ct_run *run, ct_value config, Folder folder, const char *name) {
    if (!has_file(run, folder, name))
        return ct_undefined();
    const char *path = ct_folder_path(run, folder, name);
    ct_value source = read_json(run, path);
    return add_config(run, config, path, source) ? source : ct_bare(CT_FAILED);
}

/* The added tokens of tokenizer.json come first, and those known so far are merged into them. */
static bool add_tokenizer(ct_run *run, ct_value config, Folder folder) {
    if (!has_file(run, folder, "tokenizer.json"))
        return true;
    const char *path = ct_folder_path(run, folder, "tokenizer.json");
    ct_value source = read_mapped(run, path, parse_added_tokens);
    if (ct_is_mapping(source)) {
        ct_value tokens = ct_list(run);
        ct_items lists[] = {ct_items_at(run, source, "added_tokens"),
                            ct_items_at(run, config, "added_tokens")};
        for (const ct_items *list = lists; list < lists + 2; list++)
            for (size_t i = 0; i < list->count; i++)
                ct_append(run, tokens, list->values[i]);
        ct_set(run, source, "added_tokens", tokens);
    }
    return add_config(run, config, path, source);
}

static bool add_gguf(ct_run *run, ct_value config, const char *path) {
    return add_config(run, config, path, read_mapped(run, path, ct_parse_gguf));
}

static ct_value read_template(ct_run *run, Folder folder, const char *name) {
    ct_value source = ct_folder_read(run, folder, name);
    if (!ct_failed(source) &&
        refuse_pointer(run, ct_folder_path(run, folder, name), ct_text_of(source)))
        return ct_bare(CT_FAILED);
    return source;
}

/* Templates in files of their own replace all that the JSON has. */
static void add_template_files(ct_run *run, ct_value config, Folder folder) {
    ct_value templates = ct_map(run);
    if (has_file(run, folder, "chat_template.jinja"))
        ct_set(run, templates, "default", read_template(run, folder, "chat_template.jinja"));
    Folder more = ct_subfolder(run, folder, "additional_chat_templates");
    ct_items names = ct_folder_names(run, more);
    for (size_t i = 0; i < names.count; i++) {
        ct_text name = ct_text_of(names.values[i]);
        if (ends_with(name.bytes, ".jinja"))
            ct_put(run, templates, ct_borrow(name.bytes, name.length - 6, false),
                   read_template(run, more, name.bytes));
    }
    if (ct_length(run, templates) > 0)
        ct_set(run, config, "chat_template", templates);
}

static bool has_template(ct_run *run, ct_value config) {
    return ct_length(run, ct_get(run, config, "chat_template")) > 0;
}

/* Later files win, as they do in transformers. */
static bool add_folder(ct_run *run, ct_value config, Folder folder, const char *main_name) {
    if (ct_failed(add_json_in(run, config, folder, "chat_template.json")))
        return false;
    ct_value main_config = add_json_in(run, config, folder, main_name);
    if (ct_failed(main_config))
        return false;
    bool has_decoder = ct_is_mapping(ct_get(run, main_config, "added_tokens_decoder"));
    if (!has_decoder && ct_failed(add_json_in(run, config, folder, "special_tokens_map.json")))
        return false;
    if (!add_tokenizer(run, config, folder))
        return false;
    add_template_files(run, config, folder);
    ct_items names = has_template(run, config) ? (ct_items){0} : ct_folder_names(run, folder);
    for (size_t i = 0; i < names.count && !has_template(run, config) && !ct_has_failed(run); i++) {
        const char *path = ct_folder_path(run, folder, names.values[i].as.bytes);
        if (path && is_gguf(path) && !add_gguf(run, config, path))
            return false;
    }
    return !ct_has_failed(run);
}

/* A tokenizer_config.json stands for its folder. So does other JSON that has no template. */
static bool add_json(ct_run *run, ct_value config, const char *path) {
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    const char *folder =
        slash ? ct_to_cstring(run, ct_borrow(path, (size_t)(name - path), false)) : ".";
    if (!add_config(run, config, path, read_json(run, path)))
        return false;
    if (has_template(run, config) && strcmp(name, "tokenizer_config.json") != 0)
        return true;
    return add_folder(run, config, (Folder){.root = folder}, name);
}

ct_value ct_read_chat_config(ct_run *run, const char *path) {
    ct_value config = ct_chat_config(run, ct_none());
    bool is_read = true;
    if (ct_folder_kind(run, (Folder){.root = path}, NULL) == KIND_FOLDER) {
        is_read = add_folder(run, config, (Folder){.root = path}, "tokenizer_config.json");
    } else if (is_gguf(path)) {
        is_read = add_gguf(run, config, path);
    } else if (ends_with(path, ".json")) {
        is_read = add_json(run, config, path);
    } else {
        ct_text source = ct_read_file(run, path, ct_run_limits(run)->source, "source");
        if (source.bytes && !refuse_pointer(run, path, source) &&
            ct_check_encoding(run, path, &source))
            ct_set(run, ct_get(run, config, "chat_template"), "default",
                   ct_borrow(source.bytes, source.length, false));
    }
    /* A model that has tokens may be given a template later. */
    if (is_read && !has_template(run, config) && ct_length(run, config) == 1)
        ct_fail_as(run, CT_ERROR_DATA, "this model has no chat template");
    if (is_read && !ct_has_failed(run))
        return config;
    ct_fail_in(run, path, (ct_text){0}, 0);
    return ct_bare(CT_FAILED);
}
