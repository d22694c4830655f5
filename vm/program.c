/* Loading a section: its constants become values, and its links find their intrinsics. */
#include "vm/program.h"

#include "runtime/map.h"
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

static ct_value text_constant(const Program *program, const Constant *record, bool all_ascii) {
    uint64_t available = program->header.counts[PART_TEXT];
    if (record->offset > available || record->size > available - record->offset)
        return failure();
    const char *bytes = program->text + record->offset;
    if (record->type == CT_BIG_INTEGER)
        return is_decimal(bytes, record->size)
                   ? (ct_value){CT_BIG_INTEGER | (uint64_t)record->size << 32, {.bytes = bytes}}
                   : failure();
    if (is_continuation(bytes[0]) || is_continuation(bytes[record->size]))
        return failure();
    /* Long text is only ever printed, and is not worth a scan. */
    bool ascii =
        all_ascii || (record->size <= 64 && ct_scan_ascii(bytes, record->size) == record->size);
    return tagged(make_string(bytes, record->size, ascii ? STRING_ASCII : 0));
}

static ct_value constant_value(const Program *program, const Constant *record, bool all_ascii) {
    switch (record->type) {
    case CT_STRING:
    case CT_BIG_INTEGER:
        return text_constant(program, record, all_ascii);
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

static bool load_constants(ct_run *run, Program *program, ct_value *values) {
    size_t count = program->header.counts[PART_CONSTANTS], size = program->header.counts[PART_TEXT];
    size_t ascii = ct_scan_ascii(program->text, size);
    if (ascii + ct_scan_utf8(program->text + ascii, size - ascii) != size)
        return ct_fail_damaged(run, "its text is not UTF-8");
    program->constants = values + count;
    for (size_t i = 0; i < count; i++)
        if (ct_failed(values[count - 1 - i] =
                          constant_value(program, &program->constant_records[i], ascii == size)))
            return ct_fail_damaged(run, "a constant is not valid");
    return true;
}

Link ct_resolve_link(const Registry *registry, LinkKind kind, ct_value name, ct_dialect dialect) {
    Link link = {name, {NULL}};
    char dotted[16] = "";
    ct_value key;
    if (kind == LINK_SPELL || kind == LINK_TEXT) {
        link.rows[0] = size_of(name) ? ct_find_spell(registry, name, dialect, &key) : NULL;
    } else if (kind == LINK_METHOD) {
        for (int i = 0; i < METHOD_KINDS; i++)
            link.rows[i] = ct_registry_find(registry, (ct_intrinsic_kind)(CT_STRING_METHOD + i),
                                            name, dialect);
    } else if (kind == LINK_ROOT && size_of(name) < sizeof dotted) {
        *(char *)mempcpy(dotted, name.as.bytes, size_of(name)) = '.';
        link.rows[0] = ct_registry_find(registry, CT_FUNCTION,
                                        make_string(dotted, size_of(name) + 1, 0), dialect);
    } else if (kind != LINK_DATA) {
        link.rows[0] = ct_registry_find(registry,
                                        kind == LINK_FILTER ? CT_FILTER
                                        : kind == LINK_TEST ? CT_TEST
                                                            : CT_FUNCTION,
                                        name, dialect);
    }
    if (kind == LINK_NAME && has_agent_names(dialect))
        link.rows[1] = ct_registry_find(registry, CT_FUNCTION, LITERAL("{{node}}"), dialect);
    return link;
}

static void check_link(ct_run *run, const Program *program, const LinkRecord *record,
                       const Link *link) {
    const Binding *row = linked_row(link, record->kind);
    const char *kind = row                           ? ct_kind_name(row->row->kind)
                       : record->kind == LINK_SPELL  ? "spell"
                       : record->kind == LINK_FILTER ? "filter"
                       : record->kind == LINK_TEST   ? "test"
                       : record->kind == LINK_METHOD ? "method"
                                                     : "function";
    unsigned where = CT_IN_TEMPLATES | (program->options.stage == CT_OUTPUT ? CT_AT_OUTPUT : 0);
    if (!row && (record->flags || record->kind == LINK_SPELL))
        ct_fail_as(run, CT_ERROR_BUNDLE, "the template needs the %s '%.*s', which this host lacks",
                   kind, STRING_ARGS(link->name));
    else if (row &&
             (record->kind == LINK_SPELL  ? record->flags != ct_spell_signature(row)
              : record->kind == LINK_TEXT ? row->row->where & where
                                          : (record->flags & LINK_INLINED) && !row->is_standard))
        ct_fail_as(run, CT_ERROR_BUNDLE,
                   "this host has a %s '%.*s' of its own, which the compiler did not know; declare "
                   "it and compile again",
                   kind, STRING_ARGS(link->name));
}

static bool link_program(ct_run *run, const Program *program, Link *links) {
    for (size_t i = 0; i < program->header.counts[PART_LINKS]; i++) {
        const LinkRecord *record = &program->link_records[i];
        links[i] = ct_resolve_link(run->registry, record->kind, program->constants[record->name],
                                   program->options.dialect);
        if (record->flags || record->kind >= LINK_SPELL)
            check_link(run, program, record, &links[i]);
    }
    return !run->failed;
}

static bool check_options(ct_run *run, const SectionHeader *header) {
    if (header->dialect > CT_DIALECT_GRAPH || header->stage > CT_OUTPUT ||
        header->flags & ~SECTION_FLAGS)
        return ct_fail_damaged(run, "a section's options are not valid");
    return true;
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
    };
}

Program *ct_program_load(ct_run *run, const char *name, ct_text section, ct_text source) {
    SectionHeader header;
    if (!read_header(run, section, &header))
        return NULL;
    size_t constant_count = header.counts[PART_CONSTANTS], link_count = header.counts[PART_LINKS];
    size_t name_size = strlen(name) + 1;
    /* One block: the program, its constants, its links, the section, the name and the source. */
    Program *program = heap_resize(&run->allocator, NULL,
                                   sizeof *program + constant_count * sizeof(ct_value) +
                                       link_count * sizeof(Link) + section.length + TEXT_PADDING +
                                       name_size + source.length);
    if (!program) {
        ct_fail_memory(run);
        return NULL;
    }
    ct_value *constants = (ct_value *)(program + 1);
    Link *links = (Link *)(constants + constant_count);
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
    if (load_constants(run, program, constants) && ct_verify(run, program) &&
        link_program(run, program, links))
        return program;
    heap_free(&run->allocator, program);
    return NULL;
}

Program *ct_program_unseal(ct_run *run, const char *name, ct_text section) {
    SectionHeader header = {0};
    if (section.length < SEALED_HEADER_SIZE)
        return ct_fail_damaged(run, "a section is cut short"), NULL;
    memcpy(&header, section.bytes, SEALED_HEADER_SIZE);
    ct_text ciphertext = {section.bytes + SEALED_HEADER_SIZE, section.length - SEALED_HEADER_SIZE};
    ct_options options = options_of(&header);
    return check_options(run, &header) ? run->compile_encrypted(run, name, ciphertext, &options)
                                       : NULL;
}

bool ct_is_encrypted(const ct_template *compiled) {
    return compiled->sealed.length != 0;
}

Program *ct_program_retain(Program *program) {
    atomic_fetch_add(&program->references, 1);
    return program;
}

void ct_template_release(ct_template *compiled) {
    if (compiled && atomic_fetch_sub(&compiled->references, 1) == 1) {
        ct_allocator allocator = compiled->allocator;
        heap_free(&allocator, compiled);
    }
}
