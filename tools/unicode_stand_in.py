"""Prints C that stands in for utf8proc on a target for which no package of it exists.

It has the answers of this machine's utf8proc, for the functions that the core calls. The three that
only the host calls are there to be linked, and abort.
"""

import ctypes
import ctypes.util
import itertools
import sys
from collections.abc import Iterable

CASEFOLD = 1 << 10
UTF8PROC = ctypes.CDLL(ctypes.util.find_library("utf8proc"))
FUNCTIONS = r"""
static const Properties *find(int32_t code) {
    size_t range = 0;
    for (size_t count = sizeof starts / sizeof *starts; count > 1; count -= count / 2)
        range += starts[range + count / 2] <= code ? count / 2 : 0;
    return &properties[properties_of_range[range]];
}
int utf8proc_category(int32_t code) { return find(code)->category; }
int utf8proc_charwidth(int32_t code) { return find(code)->width; }
int32_t utf8proc_tolower(int32_t code) { return code + find(code)->lower; }
int32_t utf8proc_toupper(int32_t code) { return code + find(code)->upper; }
int32_t utf8proc_totitle(int32_t code) { return code + find(code)->title; }

ptrdiff_t utf8proc_decompose_char(int32_t code, int32_t *target, ptrdiff_t room, int how, int *_) {
    const Properties *found = find(code);
    for (int i = 0; i < found->count && i < room; i++)
        target[i] = code + found->folded[i];
    return found->count;
}

ptrdiff_t utf8proc_encode_char(int32_t code, uint8_t *target) {
    int size = 1 + (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    for (int i = size - 1; i > 0; i--, code >>= 6)
        target[i] = 0x80 | (code & 0x3f);
    target[0] = (uint8_t)(size > 1 ? 0xff00 >> size | code : code);
    return size;
}

ptrdiff_t utf8proc_iterate(const uint8_t *bytes, ptrdiff_t length, int32_t *code) {
    int size = 1 + (*bytes >= 0xc0) + (*bytes >= 0xe0) + (*bytes >= 0xf0);
    uint8_t again[4];
    if (length >= 0 && size > length)
        return *code = -1, -3;
    *code = size > 1 ? *bytes & 0x7f >> size : *bytes;
    for (int i = 1; i < size; i++)
        *code = *code << 6 | (bytes[i] & 0x3f);
    if (*code <= 0x10ffff && *code >> 11 != 0x1b && utf8proc_encode_char(*code, again) == size &&
        memcmp(again, bytes, (size_t)size) == 0)
        return size;
    return *code = -1, -3;
}

void utf8proc_normalize_utf32(void) { abort(); }
void utf8proc_codepoint_valid(void) { abort(); }
void utf8proc_isupper(void) { abort(); }
"""


def properties(code: int) -> str:
    """Mappings are distances from the code point, so that neighbours have the same row."""
    folded = (ctypes.c_int32 * 4)()
    count = UTF8PROC.utf8proc_decompose_char(code, folded, ctypes.c_ssize_t(4), CASEFOLD, None)
    cases = [UTF8PROC.utf8proc_tolower, UTF8PROC.utf8proc_toupper, UTF8PROC.utf8proc_totitle]
    fields = [UTF8PROC.utf8proc_category(code), UTF8PROC.utf8proc_charwidth(code)]
    fields += [*(case(code) - code for case in cases), count]
    return braced([*fields, braced(one - code for one in folded[:count])])


def braced(items: Iterable[object]) -> str:
    return "{" + ",".join(map(str, items)) + "}"


def main() -> None:
    """Each range of code points has a start, and the number of its row of properties."""
    rows: dict[str, int] = {}
    starts, numbers = [], []
    for row, codes in itertools.groupby(range(sys.maxunicode + 1), properties):
        starts.append(next(codes))
        numbers.append(rows.setdefault(row, len(rows)))
    print(*(f"#include <{name}.h>" for name in ("stddef", "stdint", "stdlib", "string")), sep="\n")
    print("typedef struct { int32_t category, width, lower, upper, title, count, folded[4]; }")
    print(f"Properties;\nstatic const Properties properties[] = {braced(rows)};")
    print(f"static const int32_t starts[] = {braced(starts)};")
    print(f"static const uint16_t properties_of_range[] = {braced(numbers)};")
    print(FUNCTIONS)


if __name__ == "__main__":
    main()
