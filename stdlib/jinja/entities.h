/* HTML's character references, such as `&amp;` and `&#38;`. */
#ifndef CT_STDLIB_JINJA_ENTITIES_H
#define CT_STDLIB_JINJA_ENTITIES_H

#include "runtime/output.h"

/* Writes the text with its references resolved, as Python's html.unescape does. */
void ct_write_unescaped(ct_run *run, ct_value text);

/* tools/entity_table.py generates these. A record is a name and its text, each ending in NUL, and
 * the records are sorted. Offsets stand in for pointers, which the loader would have to fix. */
extern const uint8_t ct_entity_records[];
extern const uint16_t ct_entity_offsets[];
extern const size_t ct_entity_count;
/* What HTML reads the numbers from 0x80 to 0x9f as. */
extern const uint16_t ct_windows_1252[];

#endif
