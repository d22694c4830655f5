#include "ext/host/documents/zip.h"

#include <string.h>
#include <zip.h>

#include "ext/host/documents/office.h"
#include "ext/host/library.h"
#include "ext/host/process.h"

// clang-format off
#define ZIP_FUNCTIONS(X) \
    X(zip_close) X(zip_discard) X(zip_fclose) X(zip_file_add) X(zip_file_set_dostime) \
    X(zip_fopen_index) X(zip_fread) X(zip_get_num_entries) X(zip_name_locate) \
    X(zip_open_from_source) X(zip_set_file_compression) X(zip_source_buffer_create) \
    X(zip_source_close) X(zip_source_free) X(zip_source_keep) X(zip_source_open) \
    X(zip_source_read) X(zip_stat_index)
// clang-format on
CT_LIBRARY(LibZip, open_libzip, CT_HAS_ZIP, ZIP_FUNCTIONS)

enum {
    ENTRY_STEPS = 1000,
    /* A zip's closing record is this close to its end: 22 bytes, a comment, and Zip64's locator. */
    CLOSING_SPAN = 22 + 65535 + 20,
    FIRST_DOS_DATE = 1 << 5 | 1, /* 1980-01-01 */
    COMPRESSION_LEVEL = 4,
};

typedef struct Archive {
    ct_run *run;
    LibZip lib;
    zip_t *zip;
    const char *name;
    uint64_t left; /* bytes that may still be unpacked */
} Archive;

/* ---- Unpacking ---- */

static bool refuse_damaged(const Archive *archive) {
    ct_fail(archive->run, "cannot read %s: it is damaged, has a password, or is no Office file",
            archive->name);
    return false;
}

static bool refuse_size(const Archive *archive) {
    ct_run *run = archive->run;
    const char *what = ct_print_name(run, "the unpacked size of %s passes", archive->name);
    if (what)
        ct_fail_limit(run, what, ct_run_limits(run)->file, "file");
    return false;
}

static uint64_t count_records(const char *at, const char *end, const char signature[4]) {
    uint64_t count = 0;
    for (; (at = memmem(at, (size_t)(end - at), signature, 4)); at += 4)
        count++;
    return count;
}

/* libzip cannot be stopped while it opens a file, so the worst case is paid for beforehand: it
 * reads the directory once for each closing record, and the names can be made to collide. */
static bool pay_for_directory(ct_run *run, ct_text file) {
    const char *end = file.bytes + file.length;
    uint64_t entries = count_records(file.bytes, end, "PK\1\2");
    uint64_t closings =
        count_records(file.length > CLOSING_SPAN ? end - CLOSING_SPAN : file.bytes, end, "PK\5\6");
    for (uint64_t i = 0; i < closings; i++)
        if (!ct_spend(run, entries * (ENTRY_STEPS + entries) + file.length / 8))
            return false;
    return true;
}

static bool is_plain_path(const char *name) {
    if (strchr(name, '\\'))
        return false;
    for (;; name++) {
        size_t length = strcspn(name, "/");
        if (length <= 2 && strspn(name, ".") == length)
            return false;
        if (!*(name += length))
            return true;
    }
}

/* The size that the header claims is not trusted: it only sets the first buffer's size. */
static bool inflate_entry(Archive *archive, zip_file_t *entry, uint64_t claimed, ct_text *content) {
    size_t size = 0, capacity = claimed + 1;
    char *bytes = ct_allocate(archive->run, capacity);
    while (bytes) {
        zip_int64_t got = archive->lib.zip_fread(entry, bytes + size, capacity - size);
        if (got <= 0) {
            *content = (ct_text){bytes, size};
            return (got == 0 && size == claimed) || refuse_damaged(archive);
        }
        if ((size += (size_t)got) > archive->left)
            return refuse_size(archive);
        if (size == capacity) {
            capacity = capacity <= archive->left / 2 ? capacity * 2 : archive->left + 1;
            char *grown = ct_allocate(archive->run, capacity);
            bytes = grown ? memcpy(grown, bytes, size) : NULL;
        }
    }
    return false;
}

static bool unpack_entry(Archive *archive, zip_uint64_t index, Package *package) {
    ct_run *run = archive->run;
    const LibZip *lib = &archive->lib;
    zip_stat_t header;
    if (lib->zip_stat_index(archive->zip, index, 0, &header) != 0)
        return refuse_damaged(archive);
    if (!is_plain_path(header.name) ||
        lib->zip_name_locate(archive->zip, header.name, 0) != (zip_int64_t)index)
        return true;
    if (header.size > archive->left)
        return refuse_size(archive);
    if (header.comp_method != ZIP_CM_STORE && header.comp_method != ZIP_CM_DEFLATE)
        return refuse_damaged(archive);
    if (!ct_spend(run, header.comp_size / 2 + header.size / 4))
        return false;
    zip_file_t *entry = lib->zip_fopen_index(archive->zip, index, 0);
    if (!entry)
        return refuse_damaged(archive);
    ct_text content = {0};
    bool inflated = inflate_entry(archive, entry, header.size, &content);
    lib->zip_fclose(entry);
    archive->left -= content.length;
    ct_value name = ct_mended_string(run, header.name, strlen(header.name));
    return inflated && ct_add_part(run, package, ct_to_cstring(run, name), content);
}

bool ct_unzip(ct_run *run, const char *name, ct_text file, Package *package) {
    Archive archive = {.run = run, .name = name, .left = ct_run_limits(run)->file};
    const LibZip *lib = &archive.lib;
    if (!file.bytes || !open_libzip(run, &archive.lib) || !pay_for_directory(run, file))
        return false;
    zip_source_t *source = lib->zip_source_buffer_create(file.bytes, file.length, 0, NULL);
    if (!source || !(archive.zip = lib->zip_open_from_source(source, ZIP_RDONLY, NULL))) {
        lib->zip_source_free(source);
        return refuse_damaged(&archive);
    }
    zip_int64_t count = lib->zip_get_num_entries(archive.zip, 0), done = 0;
    while (done < count && unpack_entry(&archive, (zip_uint64_t)done, package))
        done++;
    lib->zip_discard(archive.zip);
    return done == count;
}

/* ---- Packing ---- */

static bool pack_part(const Archive *archive, const Part *part) {
    const LibZip *lib = &archive->lib;
    bool is_packed = ct_has_extension(part->name, ".png .jpg .jpeg .gif");
    if (!ct_spend(archive->run, ENTRY_STEPS + part->content.length / (is_packed ? 4 : 1)))
        return false;
    zip_source_t *source =
        lib->zip_source_buffer_create(part->content.bytes, part->content.length, 0, NULL);
    zip_int64_t index =
        source ? lib->zip_file_add(archive->zip, part->name, source, ZIP_FL_ENC_UTF_8) : -1;
    if (index < 0) {
        lib->zip_source_free(source);
        return false;
    }
    return lib->zip_file_set_dostime(archive->zip, (zip_uint64_t)index, 0, FIRST_DOS_DATE, 0) ==
               0 &&
           lib->zip_set_file_compression(archive->zip, (zip_uint64_t)index,
                                         is_packed ? ZIP_CM_STORE : ZIP_CM_DEFLATE,
                                         COMPRESSION_LEVEL) == 0;
}

static bool pack_into(Archive *archive, zip_source_t *target, const Package *package) {
    const LibZip *lib = &archive->lib;
    if (!(archive->zip = lib->zip_open_from_source(target, ZIP_TRUNCATE, NULL)))
        return false;
    lib->zip_source_keep(target);
    size_t done = 0;
    while (done < package->count && pack_part(archive, &package->parts[done]))
        done++;
    if (done == package->count && lib->zip_close(archive->zip) == 0)
        return true;
    lib->zip_discard(archive->zip);
    return false;
}

static bool read_back(const Archive *archive, zip_source_t *source, ct_buffer *file) {
    if (archive->lib.zip_source_open(source) != 0)
        return false;
    char piece[1 << 14];
    zip_int64_t got;
    do
        got = archive->lib.zip_source_read(source, piece, sizeof piece);
    while (got > 0 &&
           ct_collect(archive->run, file, (ct_text){piece, (size_t)got}, "the document"));
    archive->lib.zip_source_close(source);
    return got == 0;
}

ct_text ct_zip(ct_run *run, const Package *package) {
    Archive archive = {.run = run};
    if (ct_has_failed(run) || !open_libzip(run, &archive.lib))
        return (ct_text){0};
    ct_buffer file = {0};
    zip_source_t *target = archive.lib.zip_source_buffer_create(NULL, 0, 0, NULL);
    /* libzip writes to memory here, so it can only fail for lack of that. */
    if (!target || !pack_into(&archive, target, package) || !read_back(&archive, target, &file))
        ct_fail_as(run, CT_ERROR_MEMORY, "out of memory");
    archive.lib.zip_source_free(target);
    return ct_has_failed(run) ? (ct_text){0} : (ct_text){file.bytes, file.size};
}
