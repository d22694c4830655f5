/* Loading a section: its constants become values, and its links find their intrinsics. */
#include "vm/program.h"

#include "runtime/access.h"
#include "runtime/extension.h"
#include "runtime/scan.h"
#include "runtime/spell.h"
#include "runtime/unicode.h"

const OpcodeInfo ct_opcodes[OPCODE_COUNT] = {
#define X(name, a, b, c, d, modes) \
    {#name, modes, {OPERAND_##a, OPERAND_##b, OPERAND_##c, OPERAND_##d}},
    OPCODES(X)
#undef X
};

const uint8_t ct_part_sizes[PART_COUNT] = {
    sizeof(Constant),
    sizeof(Place),
    sizeof(Instruction),
    sizeof(Function),
    sizeof(LinkRecord),
    sizeof(int32_t),
    1,
};

bool ct_fail_damaged(ct_run *run, const char *what) {
    ct_fail_as(run, CT_ERROR_BUNDLE, "the bundle is damaged: %s", what);
    return false;
}

static bool is_decimal(const char *digits, size_t size) {
    size_t at = size && digits[0] == '-';
    if (size - at < 19 || digits[at] == '0')
        return false;
    while (at < size && is_ascii_digit(digits[at]))
        at++;
    return at == size;
}

static bool lies_in(ct_text text, const Constant *record) {
    return (uint64_t)record->offset + record->size <= text.length;
}

/* The text is known to be ASCII up to `ascii_end`. */
static ct_value string_constant(ct_text text, const Constant *record, size_t ascii_end) {
    if (!lies_in(text, record))
        return failure();
    const char *bytes = text.bytes + record->offset;
    if ((size_t)record->offset + record->size <= ascii_end)
        return tagged(make_string(bytes, record->size, STRING_ASCII));
    if (is_continuation(bytes[0]) || is_continuation(bytes[record->size]))
        return failure();
    /* Long text is only ever printed, and is not worth a scan. */
    bool ascii = record->size <= 64 && ct_scan_ascii(bytes, record->size) == record->size;
    return tagged(make_string(bytes, record->size, ascii ? STRING_ASCII : 0));
}

static ct_value other_constant(ct_text text, const Constant *record) {
    switch (record->type) {
    case CT_BIG_INTEGER:
        if (!lies_in(text, record) || !is_decimal(text.bytes + record->offset, record->size))
            return failure();
        return (ct_value){CT_BIG_INTEGER | (uint64_t)record->size << 32,
                          {.bytes = text.bytes + record->offset}};
    case CT_UNDEFINED:
        return with_flags(
            UNDEFINED_BECAUSE("the condition of this 'if' is false, and it has no 'else'"),
            UNDEFINED_LENIENT);
    case CT_NONE:
        return ct_none();
    case CT_BOOLEAN:
        return ct_boolean(record->bits != 0);
    case CT_INTEGER:
    case CT_FLOAT:
        return (ct_value){record->type, {.integer = (int64_t)record->bits}};
    default:
        return failure();
    }
}

static bool is_container(const Constant *record) {
    return record->type == CT_LIST || record->type == CT_MAP;
}

static uint64_t members_of(const Constant *record) {
    return (uint64_t)record->size * (record->type == CT_MAP ? 2 : 1);
}

/* The memory that a section's constant lists and mappings need. No two share an operand, so it is
 * bounded; SIZE_MAX for a section that breaks this rule. */
static size_t room_for_containers(const SectionHeader *header, ct_text section) {
    size_t room = 0;
    uint64_t members = 0;
    for (uint32_t i = 0; i < header->counts[PART_CONSTANTS]; i++) {
        Constant record;
        memcpy(&record, section.bytes + sizeof *header + i * sizeof record, sizeof record);
        if (LIKELY(!is_container(&record)))
            continue;
        if ((members += members_of(&record)) > header->counts[PART_OPERANDS])
            return SIZE_MAX;
        room += (record.type == CT_MAP ? sizeof(Map) : sizeof(List)) +
                members_of(&record) * sizeof(ct_value);
    }
    return room;
}

/* Builds the list or mapping that is constant number `index`, at `*room`. */
static ct_value container_constant(const Program *program, size_t index, char **room) {
    const Constant *record = &program->constant_records[index];
    bool is_map = record->type == CT_MAP;
    void *container = *room;
    ct_value *members = (ct_value *)(*room + (is_map ? sizeof(Map) : sizeof(List)));
    *room = (char *)(members + members_of(record));
    if (record->offset + members_of(record) > program->header.counts[PART_OPERANDS])
        return failure();
    for (size_t i = 0; i < members_of(record); i++) {
        int32_t operand = program->operands[record->offset + i];
        if ((uint32_t)~operand >= index ||
            (is_map && i % 2 == 0 && !is_string(program->constants[operand])))
            return failure();
        members[i] = program->constants[operand];
    }
    if (is_map)
        *(Map *)container = (Map){.entries = (ct_entry *)members, .count = record->size};
    else
        *(List *)container = (List){.items = members, .count = record->size};
    return is_map ? map_value(container) : list_value(container, FLAVOR_LIST);
}

static bool load_constants(ct_run *run, Program *program, ct_value *values, char *room) {
    size_t count = program->header.counts[PART_CONSTANTS], size = program->header.counts[PART_TEXT];
    size_t ascii = ct_scan_ascii(program->text, size);
    if (ascii + ct_scan_utf8(program->text + ascii, size - ascii) != size)
        return ct_fail_damaged(run, "its text is not UTF-8");
    program->constants = values + count;
    const ct_text text = {program->text, size};
    for (size_t i = 0; i < count; i++) {
        const Constant *record = &program->constant_records[i];
        ct_value value;
        if (LIKELY(record->type == CT_STRING))
            value = string_constant(text, record, ascii);
        else if (is_container(record))
            value = container_constant(program, i, &room);
        else
            value = other_constant(text, record);
        if (ct_failed(value))
            return ct_fail_damaged(run, "a constant is not valid");
        values[count - 1 - i] = value;
    }
    return true;
}

const uint8_t ct_row_kind_of[LINK_KINDS] = {
    [LINK_FILTER] = CT_FILTER,        [LINK_TEST] = CT_TEST,     [LINK_BUILTIN] = CT_FUNCTION,
    [LINK_NAME] = CT_FUNCTION,        [LINK_ROOT] = CT_FUNCTION, [LINK_DATA] = CT_FUNCTION,
    [LINK_METHOD] = CT_STRING_METHOD, [LINK_SPELL] = CT_SPELL,   [LINK_TEXT] = CT_SPELL,
};

Link ct_resolve_link(const Registry *registry, LinkKind kind, ct_value name, ct_dialect dialect) {
    Link link = {name, {NULL}};
    if (is_tag_link(kind)) {
        ct_value key;
        link.rows[0] = size_of(name) ? ct_find_spell(registry, name, dialect, &key) : NULL;
    } else if (kind == LINK_METHOD) {
        for (int i = 0; i < METHOD_KINDS; i++)
            link.rows[i] = ct_registry_find(registry, (ct_intrinsic_kind)(CT_STRING_METHOD + i),
                                            name, dialect);
    } else if (kind == LINK_ROOT) {
        link.rows[0] = ct_registry_find_form(registry, CT_FUNCTION, CT_FORM_ROOT, name, dialect);
    } else if (kind != LINK_DATA) {
        link.rows[0] = ct_registry_find(registry, ct_row_kind_of[kind], name, dialect);
    }
    if (kind == LINK_NAME && has_agent_names(dialect))
        link.rows[1] = ct_registry_find(registry, CT_FUNCTION, LITERAL("{{node}}"), dialect);
    return link;
}

static void link_program(ct_run *run, const Program *program, Link *links) {
    for (size_t i = 0; i < program->header.counts[PART_LINKS]; i++) {
        const LinkRecord *record = &program->link_records[i];
        links[i] = ct_resolve_link(run->registry, record->kind, program->constants[record->name],
                                   program->options.dialect);
    }
}

static bool check_options(ct_run *run, const SectionHeader *header) {
    if (header->dialect > CT_DIALECT_GRAPH || header->stage > CT_OUTPUT ||
        header->flags & ~SECTION_FLAGS)
        return ct_fail_damaged(run, "a section's options are not valid");
    return header->dialect == CT_DIALECT_JINJA || header->dialect == CT_DIALECT_CHAT ||
           extension_of(run);
}

static bool read_header(ct_run *run, ct_text section, SectionHeader *header) {
    if (section.length < sizeof *header)
        return ct_fail_damaged(run, "a section is cut short");
    memcpy(header, section.bytes, sizeof *header);
    uint64_t size = sizeof *header;
    for (int part = 0; part < PART_COUNT; part++)
        size += (uint64_t)header->counts[part] * ct_part_sizes[part];
    if (size != section.length || size > INT32_MAX)
        return ct_fail_damaged(run, "a section's parts do not add up");
    return check_options(run, header);
}

static void find_parts(Program *program) {
    const void *parts[PART_COUNT];
    const char *at = program->section.bytes + sizeof program->header;
    for (int part = 0; part < PART_COUNT; part++) {
        parts[part] = at;
        at += (size_t)program->header.counts[part] * ct_part_sizes[part];
    }
    program->constant_records = parts[PART_CONSTANTS];
    program->places = parts[PART_PLACES];
    program->code = parts[PART_CODE];
    program->functions = parts[PART_FUNCTIONS];
    program->link_records = parts[PART_LINKS];
    program->operands = parts[PART_OPERANDS];
    program->text = parts[PART_TEXT];
}

static ct_options options_of(const SectionHeader *header) {
    return (ct_options){
        .dialect = (ct_dialect)header->dialect,
        .stage = (ct_stage)header->stage,
        .strict = header->flags & SECTION_STRICT,
        .trim_blocks = header->flags & SECTION_TRIM_BLOCKS,
        .lstrip_blocks = header->flags & SECTION_LSTRIP_BLOCKS,
        .keep_trailing_newline = header->flags & SECTION_KEEP_TRAILING_NEWLINE,
        .autoescape = header->flags & SECTION_AUTOESCAPE,
        .unoptimized = header->flags & SECTION_UNOPTIMIZED,
        .generated = header->flags & SECTION_GENERATED,
    };
}

Program *ct_program_inspect(ct_run *run, const char *name, ct_text section, ct_text source) {
    SectionHeader header;
    if (!read_header(run, section, &header))
        return NULL;
    size_t constant_count = header.counts[PART_CONSTANTS], link_count = header.counts[PART_LINKS];
    size_t name_size = strlen(name) + 1, room = room_for_containers(&header, section);
    if (room == SIZE_MAX)
        return ct_fail_damaged(run, "a constant is not valid"), NULL;
    /* One block: the program, its constants, their members, its links, the section, the name and
     * the source. */
    Program *program = heap_resize(&run->allocator, NULL,
                                   sizeof *program + constant_count * sizeof(ct_value) + room +
                                       link_count * sizeof(Link) + section.length + TEXT_PADDING +
                                       name_size + source.length);
    if (!program) {
        ct_fail_memory(run);
        return NULL;
    }
    ct_value *constants = (ct_value *)(program + 1);
    char *containers = (char *)(constants + constant_count);
    Link *links = (Link *)(containers + room);
    char *bytes = memcpy(links + link_count, section.bytes, section.length);
    char *name_copy = (char *)memset(bytes + section.length, 0, TEXT_PADDING) + TEXT_PADDING;
    memcpy(name_copy, name, name_size);
    copy_bytes(name_copy + name_size, source.bytes, source.length);
    *program = (Program){.links = links,
                         .header = header,
                         .options = options_of(&header),
                         .section = {bytes, section.length},
                         .source = {name_copy + name_size, source.length},
                         .name = name_copy,
                         .allocator = run->allocator,
                         .references = 1};
    find_parts(program);
    if (load_constants(run, program, constants, containers) && ct_verify(run, program)) {
        link_program(run, program, links);
        return program;
    }
    heap_free(&run->allocator, program);
    return NULL;
}

Program *ct_program_load(ct_run *run, const char *name, ct_text section, ct_text source) {
    Program *program = ct_program_inspect(run, name, section, source);
    if (!program || ct_check_assumptions(run, program))
        return program;
    ct_program_release(program);
    return NULL;
}

Program *ct_program_decrypt(ct_run *run, const char *name, ct_text section) {
    SectionHeader header = {0};
    if (section.length < ENCRYPTED_HEADER_SIZE)
        return ct_fail_damaged(run, "a section is cut short"), NULL;
    memcpy(&header, section.bytes, ENCRYPTED_HEADER_SIZE);
    ct_text ciphertext = {section.bytes + ENCRYPTED_HEADER_SIZE,
                          section.length - ENCRYPTED_HEADER_SIZE};
    ct_options options = options_of(&header);
    return check_options(run, &header) ? run->compile_encrypted(run, name, ciphertext, &options)
                                       : NULL;
}

bool ct_is_encrypted(const ct_template *compiled) {
    return compiled->ciphertext_section.length != 0;
}

Program *ct_program_retain(Program *program) {
    atomic_fetch_add(&program->references, 1);
    return program;
}

void ct_program_release(Program *program) {
    if (program && atomic_fetch_sub(&program->references, 1) == 1) {
        ct_allocator allocator = program->allocator;
        if (program->label)
            heap_free(&allocator, program->label);
        heap_free(&allocator, program);
    }
}
