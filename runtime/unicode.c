#include "runtime/unicode.h"

bool ct_is_wide_space(int32_t code) {
    return code == 0x85 || code == 0xa0 || code == 0x1680 || (code >= 0x2000 && code <= 0x200a) ||
           code == 0x2028 || code == 0x2029 || code == 0x202f || code == 0x205f || code == 0x3000;
}

bool ct_is_printable(int32_t code) {
    utf8proc_category_t category = utf8proc_category(code);
    return code == ' ' || (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_SO);
}

/* Letters that Unicode keeps out of names, mostly because normalising them gives a space. */
static bool is_barred_letter(int32_t code, bool first) {
    if (code == 0x37a || code == 0x2e2f || (code >= 0xfc5e && code <= 0xfc63) || code == 0xfdfa ||
        code == 0xfdfb || (code >= 0xfe70 && code <= 0xfe7e && code % 2 == 0))
        return true;
    return first && (code == 0xe33 || code == 0xeb3 || code == 0xff9e || code == 0xff9f);
}

bool ct_is_name_character(int32_t code, bool first) {
    utf8proc_category_t category = utf8proc_category(code);
    if (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO)
        return !is_barred_letter(code, first);
    if (category == UTF8PROC_CATEGORY_NL || code == '_' || code == 0x1885 || code == 0x1886 ||
        code == 0x2118 || code == 0x212e)
        return true;
    return !first &&
           (category == UTF8PROC_CATEGORY_MN || category == UTF8PROC_CATEGORY_MC ||
            category == UTF8PROC_CATEGORY_ND || category == UTF8PROC_CATEGORY_PC || code == 0xb7 ||
            code == 0x387 || (code >= 0x1369 && code <= 0x1371) || code == 0x19da);
}
