/* A cJSON tree as template data. Arrays and objects are host objects over cJSON's own nodes.
 *
 * cJSON keeps members in a linked list, and a string without its length. A loop that indexed a long
 * one would take quadratic time. So the first read of a long array, object or string is cached for
 * the rest of the render. Short ones are simply walked each time. */
#include <cJSON.h>
#include <math.h>

#include "cantrip_cjson.h"
#include "cantrip_values.h"

enum {
    MOST_WALKED = 32,       /* members */
    LONGEST_SCANNED = 4096, /* bytes of a string */
    TYPE_BITS = 0xff,       /* the rest of cJSON's `type` says who owns the node's memory */
};

static const ct_class array_class, object_class;

/* The number of members, or else MOST_WALKED + 1. */
static int64_t count_few(const cJSON *container) {
    int64_t count = 0;
    for (const cJSON *member = container->child; member && count <= MOST_WALKED;
         member = member->next)
        count++;
    return count;
}

static bool is_long(const cJSON *container) {
    return count_few(container) > MOST_WALKED;
}

typedef ct_value Reader(ct_run *run, const cJSON *node);

static ct_value read_once(ct_run *run, const cJSON *node, Reader *read) {
    ct_value value = ct_cached_value(run, node);
    if (ct_type_of(value) != CT_UNDEFINED)
        return value;
    value = read(run, node);
    return ct_cache_value(run, node, value) ? value : ct_bare(CT_FAILED);
}

/* ---- Strings and numbers ---- */

static ct_value read_string(ct_run *run, const cJSON *node) {
    return ct_borrow_checked(run, node->valuestring, strlen(node->valuestring));
}

static ct_value string_value(ct_run *run, const cJSON *node) {
    size_t length = strnlen(node->valuestring, LONGEST_SCANNED + 1);
    if (length > LONGEST_SCANNED)
        return read_once(run, node, read_string);
    return ct_borrow_checked(run, node->valuestring, length);
}

/* A raw item holds JSON text, which Cantrip's own reader reads exactly. */
static ct_value read_raw(ct_run *run, const cJSON *node) {
    return ct_parse_json(run, "a raw cJSON item", node->valuestring, strlen(node->valuestring));
}

/* cJSON has only doubles. A whole one is taken for an integer, as far as doubles are exact. */
static ct_value number_value(double number) {
    const double largest_exact = 9007199254740992.0;
    if (fabs(number) <= largest_exact && number == (double)(int64_t)number)
        return ct_integer((int64_t)number);
    return ct_float(number);
}

/* ---- Arrays ---- */

static ct_value read_items(ct_run *run, const cJSON *array) {
    ct_value items = ct_list(run);
    for (const cJSON *item = array->child; item && ct_spend(run, 4); item = item->next)
        ct_append(run, items, ct_from_cjson(run, item));
    return ct_has_failed(run) ? ct_bare(CT_FAILED) : items;
}

/* A short array gives undefined, so that a loop walks it and makes no list. */
static ct_value array_iterate(ct_run *run, void *self) {
    return is_long(self) ? read_once(run, self, read_items) : ct_undefined();
}

static int64_t array_length(ct_run *run, void *self) {
    int64_t count = count_few(self);
    return count <= MOST_WALKED ? count : ct_length(run, read_once(run, self, read_items));
}

static ct_value array_item(ct_run *run, void *self, ct_value index) {
    if (index.as.integer > MOST_WALKED)
        return ct_item(run, read_once(run, self, read_items), index);
    const cJSON *item = ((const cJSON *)self)->child;
    for (int64_t i = 0; i < index.as.integer; i++)
        item = item->next;
    return ct_from_cjson(run, item);
}

/* ---- Objects. Of a key that repeats, the first counts, as it does for cJSON. ---- */

static ct_value read_entries(ct_run *run, const cJSON *object) {
    ct_value entries = ct_map(run);
    for (const cJSON *member = object->child; member && ct_spend(run, 8); member = member->next) {
        if (!member->string)
            return ct_fail_as(run, CT_ERROR_DATA, "a member of a cJSON object has no key");
        ct_value key = ct_borrow_checked(run, member->string, strlen(member->string));
        if (ct_type_of(ct_item(run, entries, key)) == CT_UNDEFINED)
            ct_put(run, entries, key, ct_from_cjson(run, member));
    }
    return ct_has_failed(run) ? ct_bare(CT_FAILED) : entries;
}

static ct_value object_entries(ct_run *run, void *self) {
    return is_long(self) ? read_once(run, self, read_entries) : read_entries(run, self);
}

static int64_t object_length(ct_run *run, void *self) {
    return ct_length(run, object_entries(run, self));
}

/* Whether a C string is this text, which may hold a NUL. */
static bool is_key(const char *string, ct_text text) {
    size_t same = 0;
    while (same < text.length && string[same] && string[same] == text.bytes[same])
        same++;
    return same == text.length && string[same] == '\0';
}

static ct_value object_item(ct_run *run, void *self, ct_value key) {
    if (!ct_is_string(key))
        return ct_undefined();
    const cJSON *member = ((const cJSON *)self)->child;
    for (int walked = 0; member && walked < MOST_WALKED; member = member->next, walked++)
        if (member->string && is_key(member->string, ct_text_of(key)))
            return ct_from_cjson(run, member);
    if (!member)
        return ct_undefined();
    ct_value found = ct_item(run, read_once(run, self, read_entries), key);
    /* An undefined value that carries a name would count as an item. */
    return ct_type_of(found) == CT_UNDEFINED ? ct_undefined() : found;
}

static bool has_members(ct_run *run, void *self) {
    return ((const cJSON *)self)->child != NULL;
}

static const ct_class array_class = {.name = "list",
                                     .protocol = CT_SEQUENCE,
                                     .length = array_length,
                                     .item = array_item,
                                     .truth = has_members,
                                     .size = sizeof(ct_class),
                                     .iterate = array_iterate};

static const ct_class object_class = {.name = "dict",
                                      .protocol = CT_MAPPING,
                                      .length = object_length,
                                      .item = object_item,
                                      .entries = object_entries,
                                      .truth = has_members};

ct_value ct_from_cjson(ct_run *run, const cJSON *tree) {
    if (!tree)
        return ct_fail_as(run, CT_ERROR_DATA, "the cJSON tree is NULL");
    int type = tree->type & TYPE_BITS;
    if (type == cJSON_String && tree->valuestring)
        return string_value(run, tree);
    if (type == cJSON_Raw && tree->valuestring)
        return read_once(run, tree, read_raw);
    switch (type) {
    case cJSON_Object:
        return ct_object(run, &object_class, (void *)tree);
    case cJSON_Array:
        return ct_object(run, &array_class, (void *)tree);
    case cJSON_Number:
        return number_value(tree->valuedouble);
    case cJSON_True:
    case cJSON_False:
        return ct_boolean(type == cJSON_True);
    case cJSON_NULL:
        return ct_none();
    default:
        return ct_fail_as(run, CT_ERROR_DATA, "the cJSON tree has an invalid item");
    }
}

static void delete_tree(void *tree) {
    cJSON_Delete(tree);
}

ct_value ct_adopt_cjson(ct_run *run, cJSON *tree) {
    return ct_defer(run, delete_tree, tree) ? ct_from_cjson(run, tree) : ct_bare(CT_FAILED);
}
