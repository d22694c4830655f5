/* The .ctb format, which docs/bundles.md describes: a header, a sorted directory, the names and
 * the sections. Each piece has its own checksum, so finding one template reads only a few. */
#include "vm/bundle.h"

#include <stdlib.h>

#include "cantrip_tools.h"
#include "runtime/list.h"
#include "runtime/scan.h"

enum {
    FORMAT_VERSION = 3,
    FIRST_WITH_LABEL = 3,
    LONGEST_NAME = 4096
};

/* The high byte and the line ends show up a transfer that took the file for text. */
static const unsigned char signature[] = {0x89, 'C', 'T', 'B', '\r', '\n', 0x1a, '\n'};

typedef struct BundleHeader {
    char signature[8];
    uint32_t version;
    uint32_t count;
    uint64_t size;
    uint64_t checksum; /* of the fields before it */
} BundleHeader;

typedef struct DirectoryEntry {
    uint64_t name_offset, section_offset;
    uint32_t name_size, section_size;
    uint32_t kind, delimiters;
    uint64_t section_checksum;
    uint64_t checksum; /* of the fields before it, and then of the name */
} DirectoryEntry;

struct ct_bundle {
    ct_reader *read; /* NULL if `data` is the bytes themselves */
    void *data;
    uint64_t size;
    uint32_t version, count;
    char *label; /* on the heap; NULL if there is none */
    ct_allocator allocator;
    char name[];
};

/* Four lanes, so that the multiplications overlap. Each step is a bijection of its lane, so a
 * change within one word always shows. The format fixes this function: it must never change. */
static uint64_t checksum(const void *data, size_t size, uint64_t seed) {
    const uint64_t multiplier = 0x9e3779b97f4a7c15;
    uint64_t lanes[4] = {seed, size, 0, 0};
    char last[sizeof lanes] = {0};
    size_t whole = size - size % sizeof lanes;
    memcpy(last, (const char *)data + whole, size - whole);
    for (size_t at = 0; at <= whole; at += sizeof lanes) {
        const char *block = at < whole ? (const char *)data + at : last;
#pragma GCC unroll 4
        for (size_t i = 0; i < 4; i++) {
            uint64_t product = (lanes[i] ^ load64(block + i * 8)) * multiplier;
            lanes[i] = product << 32 | product >> 32;
        }
    }
    return ((lanes[0] * multiplier + lanes[1]) * multiplier + lanes[2]) * multiplier + lanes[3];
}

static uint64_t entry_checksum(const DirectoryEntry *entry, const char *name) {
    return checksum(name, entry->name_size, checksum(entry, offsetof(DirectoryEntry, checksum), 0));
}

/* ---- Writing ---- */

Member ct_member_of(const char *name, const Program *program) {
    if (ct_is_encrypted(program))
        return (Member){name, SECTION_ENCRYPTED, program->delimiters, program->ciphertext_section};
    return (Member){name, SECTION_BYTECODE, program->delimiters, program->section};
}

static int compare_members(const void *left, const void *right) {
    return strcmp(((const Member *)left)->name, ((const Member *)right)->name);
}

static bool is_valid_name(const char *name) {
    size_t size = strlen(name);
    return size <= LONGEST_NAME && ct_scan_utf8(name, size) == size;
}

static bool check_names(ct_run *run, const Member *members, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && compare_members(&members[i - 1], &members[i]) == 0)
            ct_fail_as(run, CT_ERROR_BUNDLE, "two templates are named '%s'", members[i].name);
        else if (!is_valid_name(members[i].name))
            ct_fail_as(run, CT_ERROR_BUNDLE, "the name '%s' is too long, or is not UTF-8",
                       members[i].name);
    }
    return !run->failed;
}

/* Writes a member's name and section at `*offset`, and moves that past them. */
static DirectoryEntry write_member(char *bytes, size_t *offset, const Member *member) {
    size_t name_size = strlen(member->name);
    ct_text section = member->section;
    DirectoryEntry entry = {.name_offset = *offset,
                            .section_offset = *offset + name_size,
                            .name_size = (uint32_t)name_size,
                            .section_size = (uint32_t)section.length,
                            .kind = member->kind,
                            .delimiters = member->delimiters,
                            .section_checksum = checksum(section.bytes, section.length, 0)};
    entry.checksum = entry_checksum(&entry, member->name);
    memcpy(mempcpy(bytes + *offset, member->name, name_size), section.bytes, section.length);
    *offset += name_size + section.length;
    return entry;
}

static ct_text pack(ct_run *run, const Member *members, size_t count, const char *label) {
    const Member label_member = {.name = label, .kind = SECTION_LABEL, .section = {"", 0}};
    BundleHeader header = {.version = FORMAT_VERSION, .count = (uint32_t)count};
    size_t offset = sizeof header + (count + 1) * sizeof(DirectoryEntry);
    header.size = offset + strlen(label);
    for (size_t i = 0; i < count; i++)
        header.size += strlen(members[i].name) + members[i].section.length;
    char *bytes = allocate(run, header.size);
    if (!bytes)
        return (ct_text){0};
    memcpy(header.signature, signature, sizeof signature);
    header.checksum = checksum(&header, offsetof(BundleHeader, checksum), 0);
    char *directory = mempcpy(bytes, &header, sizeof header);
    for (size_t i = 0; i <= count; i++) {
        DirectoryEntry entry =
            write_member(bytes, &offset, i < count ? &members[i] : &label_member);
        directory = mempcpy(directory, &entry, sizeof entry);
    }
    return (ct_text){bytes, header.size};
}

ct_text ct_pack_members(ct_run *run, Member *members, size_t count, const char *label) {
    if (count > 1)
        qsort(members, count, sizeof *members, compare_members);
    if (!is_valid_name(label) || label[strcspn(label, "\r\n")])
        ct_fail_as(run, CT_ERROR_BUNDLE, "a label must be one line of UTF-8, of at most %d bytes",
                   LONGEST_NAME);
    return check_names(run, members, count) ? pack(run, members, count, label) : (ct_text){0};
}

ct_text ct_bundle_pack(ct_run *run, const char *const *names, const ct_template *const *templates,
                       size_t count) {
    Member *members = allocate_array(run, count, sizeof *members);
    for (size_t i = 0; members && i < count; i++)
        members[i] = ct_member_of(names[i], templates[i]);
    ct_text bytes = members ? ct_pack_members(run, members, count, "") : (ct_text){0};
    report_outcome(run);
    return bytes;
}

/* ---- Reading ---- */

/* Bytes of the bundle, which last as long as the run's values; NULL on failure. */
static const char *read_bytes(ct_run *run, const ct_bundle *bundle, uint64_t offset, size_t size) {
    if (offset > bundle->size || size > bundle->size - offset) {
        ct_fail_damaged(run, "it is cut short");
        return NULL;
    }
    if (!bundle->read)
        return (const char *)bundle->data + offset;
    char *bytes = allocate(run, size);
    if (bytes && !bundle->read(bundle->data, offset, bytes, size))
        ct_fail_as(run, CT_ERROR_BUNDLE,
                   "the bundle could not be read, or changed after it was opened");
    return run->failed ? NULL : bytes;
}

/* Frees what reading took, and names the bundle in a failure. */
static void finish(ct_run *run, const char *name, size_t position) {
    if (run->failed && run->failure.error.kind != CT_ERROR_NOT_FOUND)
        ct_fail_in(run, name, (ct_text){0}, 0);
    ct_arena_rewind(run, position);
    report_outcome(run);
}

/* Reads one entry of the directory, and gives its name. */
static ct_value read_entry(ct_run *run, const ct_bundle *bundle, uint32_t index,
                           DirectoryEntry *entry) {
    const char *bytes = read_bytes(
        run, bundle, sizeof(BundleHeader) + (uint64_t)index * sizeof *entry, sizeof *entry);
    if (!bytes)
        return failure();
    memcpy(entry, bytes, sizeof *entry);
    const char *name = entry->name_size <= LONGEST_NAME
                           ? read_bytes(run, bundle, entry->name_offset, entry->name_size)
                           : NULL;
    if (name && entry->checksum == entry_checksum(entry, name) &&
        ct_scan_utf8(name, entry->name_size) == entry->name_size)
        return make_string(name, entry->name_size, 0);
    ct_fail_damaged(run, "its directory does not match its checksum");
    return failure();
}

static bool read_header(ct_run *run, ct_bundle *bundle) {
    BundleHeader header = {0};
    size_t size = bundle->size < sizeof header ? bundle->size : sizeof header;
    const char *bytes = read_bytes(run, bundle, 0, size);
    if (!bytes)
        return false;
    memcpy(&header, bytes, size);
    if (memcmp(header.signature, signature, 4) != 0)
        ct_fail_as(run, CT_ERROR_BUNDLE, "this is not a bundle; 'cantrip compile' makes one");
    else if (size < sizeof header)
        ct_fail_damaged(run, "it is cut short");
    else if (header.version > FORMAT_VERSION)
        ct_fail_as(
            run, CT_ERROR_BUNDLE,
            "the bundle has format %u, which is newer than this Cantrip's %d; upgrade Cantrip",
            header.version, FORMAT_VERSION);
    else if (header.checksum != checksum(&header, offsetof(BundleHeader, checksum), 0))
        ct_fail_damaged(run, "its header does not match its checksum");
    else if (header.size != bundle->size)
        ct_fail_damaged(run, header.size > bundle->size ? "it is cut short"
                                                        : "there are bytes after its end");
    bundle->version = header.version;
    bundle->count = header.count;
    return !run->failed;
}

/* A copy on the heap, with a NUL after it; NULL on failure. */
static char *copy_label(ct_run *run, ct_text label) {
    char *copy = heap_resize(&run->allocator, NULL, label.length + 1);
    if (copy)
        *(char *)mempcpy(copy, label.bytes, label.length) = '\0';
    else
        ct_fail_memory(run);
    return copy;
}

static bool read_label(ct_run *run, ct_bundle *bundle) {
    if (bundle->version < FIRST_WITH_LABEL)
        return true;
    DirectoryEntry entry;
    ct_value label = read_entry(run, bundle, bundle->count, &entry);
    if (!ct_failed(label) && size_of(label))
        bundle->label = copy_label(run, ct_text_of(label));
    return !run->failed;
}

ct_bundle *ct_bundle_open(ct_run *run, const char *name, ct_reader *read, void *data,
                          uint64_t size) {
    size_t position = arena_position(&run->arena), name_size = strlen(name) + 1;
    ct_bundle *bundle = heap_resize(&run->allocator, NULL, sizeof *bundle + name_size);
    if (bundle) {
        *bundle =
            (ct_bundle){.read = read, .data = data, .size = size, .allocator = run->allocator};
        memcpy(bundle->name, name, name_size);
    } else {
        ct_fail_memory(run);
    }
    if (bundle && !(read_header(run, bundle) && read_label(run, bundle))) {
        ct_bundle_free(bundle);
        bundle = NULL;
    }
    finish(run, name, position);
    return bundle;
}

ct_bundle *ct_bundle_open_bytes(ct_run *run, const char *name, const void *bytes, size_t size) {
    return ct_bundle_open(run, name, NULL, (void *)(bytes ? bytes : ""), size);
}

void ct_bundle_free(ct_bundle *bundle) {
    if (bundle) {
        ct_allocator allocator = bundle->allocator;
        if (bundle->label)
            heap_free(&allocator, bundle->label);
        heap_free(&allocator, bundle);
    }
}

const char *ct_bundle_label(const ct_bundle *bundle) {
    return bundle->label;
}

static ct_value read_names(ct_run *run, const ct_bundle *bundle) {
    ct_value names = ct_list(run);
    DirectoryEntry entry;
    for (uint32_t i = 0; i < bundle->count && !run->failed; i++)
        ct_append(run, names, read_entry(run, bundle, i, &entry));
    return run->failed ? failure() : names;
}

ct_value ct_bundle_names(ct_run *run, const ct_bundle *bundle) {
    ct_value names = read_names(run, bundle);
    finish(run, bundle->name, arena_position(&run->arena));
    return names;
}

static bool refuse_name(ct_run *run, const ct_bundle *bundle, ct_value name) {
    /* A template may ask for many names that are missing, and ignore that. */
    bool suggests = !run->active && ct_scan_utf8(name.as.bytes, size_of(name)) == size_of(name);
    ct_items names = suggests ? ct_items_of(run, read_names(run, bundle)) : (ct_items){0};
    ct_fail_as(run, CT_ERROR_NOT_FOUND, "the bundle %s has no template named '%.*s'", bundle->name,
               STRING_ARGS(name));
    ct_suggest_among(run, name, names);
    return false;
}

static bool find_entry(ct_run *run, const ct_bundle *bundle, ct_value name, DirectoryEntry *entry) {
    for (uint32_t low = 0, high = bundle->count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        ct_value found = read_entry(run, bundle, middle, entry);
        if (ct_failed(found) || same_string(found, name))
            return !ct_failed(found);
        if (ct_compare(run, COMPARE_LESS, found, name))
            low = middle + 1;
        else
            high = middle;
    }
    return refuse_name(run, bundle, name);
}

bool ct_read_member(ct_run *run, const ct_bundle *bundle, const char *name, Member *member) {
    DirectoryEntry entry;
    if (!find_entry(run, bundle, make_string(name, strlen(name), 0), &entry))
        return false;
    ct_text section = {read_bytes(run, bundle, entry.section_offset, entry.section_size),
                       entry.section_size};
    if (!section.bytes)
        return false;
    *member = (Member){.name = name,
                       .kind = entry.kind,
                       .delimiters = bundle->version < FIRST_WITH_LABEL ? UNKNOWN_DELIMITERS
                                                                        : entry.delimiters,
                       .section = section};
    if (checksum(section.bytes, section.length, 0) != entry.section_checksum)
        ct_fail_damaged(run, "a section does not match its checksum");
    else if (entry.kind != SECTION_BYTECODE && entry.kind != SECTION_ENCRYPTED)
        ct_fail_as(run, CT_ERROR_BUNDLE,
                   "the template is of a kind that is newer than this Cantrip; upgrade Cantrip");
    if (run->failed) {
        ct_error_append(run, " (in '%s')", name);
        ct_fail_in(run, bundle->name, (ct_text){0}, 0);
    }
    return !run->failed;
}

static Program *load_section(ct_run *run, const ct_bundle *bundle, const char *name) {
    Member member;
    if (!ct_read_member(run, bundle, name, &member))
        return NULL;
    Program *program = member.kind == SECTION_ENCRYPTED
                           ? ct_program_decrypt(run, name, member.section)
                           : ct_program_load(run, name, member.section, (ct_text){0});
    if (!program) {
        ct_error_append(run, " (in '%s')", name);
        return NULL;
    }
    program->is_bundled = true;
    program->delimiters = member.delimiters;
    if (bundle->label && !(program->label = copy_label(run, ct_ctext(bundle->label)))) {
        ct_program_release(program);
        return NULL;
    }
    return program;
}

ct_template *ct_bundle_load(ct_run *run, const ct_bundle *bundle, const char *name) {
    size_t position = arena_position(&run->arena);
    Program *program = load_section(run, bundle, name);
    finish(run, bundle->name, position);
    return program;
}
