#include "ext/chat/schema/variants.h"

#include "runtime/number.h"

enum {
    /* Choices that stand side by side multiply. One that would give more variants is skipped. */
    MOST_VARIANTS = 512
};

/* ---- Multiplying out ---- */

/* Each of these functions takes the variants so far, and gives them with one more schema applied.
 */
static Variants narrow(ct_run *run, Variants variants, ct_value node, const Trail *trail);

static Variants with_skipped(ct_run *run, Variants variants, Keyword which) {
    Variants marked = {0};
    for (size_t i = 0; i < variants.count; i++) {
        Variant variant = variants.items[i];
        variant.skipped = ct_keyword_name(which);
        PUSH(run, marked, variant);
    }
    return marked;
}

/* Keeps the constants that are among `allowed` and have one of the variant's types. */
static void narrow_constants(ct_run *run, Variant *variant, ct_items allowed) {
    bool is_first = is_undefined(variant->constants);
    ct_items earlier = is_first ? (ct_items){0} : ct_items_of(run, variant->constants);
    unsigned types = 0;
    variant->constants = ct_list(run);
    for (size_t i = 0; i < allowed.count && spend(run, 1); i++) {
        unsigned type = ct_json_type(allowed.values[i]) & variant->types;
        if (type && (is_first || ct_is_among(run, allowed.values[i], earlier))) {
            ct_append(run, variant->constants, allowed.values[i]);
            types |= type;
        }
    }
    variant->types = types;
}

static Variants add_part(ct_run *run, Variants variants, const Keywords *keywords) {
    Variants narrowed = {0};
    unsigned types = ct_declared_types(run, keywords);
    for (size_t i = 0; i < variants.count && spend(run, 8); i++) {
        Variant variant = variants.items[i];
        Part *part = allocate(run, sizeof *part);
        if (!part)
            break;
        *part = (Part){keywords, variant.parts};
        variant.parts = part;
        variant.types &= types;
        if (has_keyword(keywords, KEY_ENUM))
            narrow_constants(run, &variant, keyword_items(run, keywords, KEY_ENUM));
        if (has_keyword(keywords, KEY_CONST))
            narrow_constants(run, &variant, (ct_items){&keywords->values[KEY_CONST], 1});
        if (variant.types)
            PUSH(run, narrowed, variant);
    }
    return narrowed;
}

static Variants add_choices(ct_run *run, Variants variants, const Keywords *keywords, Keyword which,
                            const Trail *trail) {
    ct_items choices = keyword_items(run, keywords, which);
    if (choices.count == 0)
        return variants;
    Variants all = {0};
    for (size_t i = 0; i < choices.count && !run->failed; i++) {
        Variants chosen = narrow(run, variants, choices.values[i], trail);
        if (all.count + chosen.count > MOST_VARIANTS + choices.count)
            return with_skipped(run, variants, which);
        for (size_t j = 0; j < chosen.count; j++)
            PUSH(run, all, chosen.items[j]);
    }
    return all;
}

static Variants add_reference(ct_run *run, Variants variants, ct_value reference,
                              const Trail *trail) {
    if (variants.count == 0)
        return variants;
    ct_value target = ct_resolve_reference(run, variants.items[0].root, reference, trail);
    if (is_undefined(target))
        return with_skipped(run, variants, KEY_REF);
    return narrow(run, variants, target, &(Trail){reference, trail});
}

/* OpenAPI's `nullable` allows null, whatever the keywords beside it say. */
static void add_null(ct_run *run, Variants *narrowed, Variants before) {
    for (size_t i = 0; i < before.count; i++) {
        Variant variant = before.items[i];
        variant.types &= JSON_NULL;
        if (variant.types && PUSH(run, *narrowed, variant))
            return;
    }
}

static Variants narrow(ct_run *run, Variants variants, ct_value node, const Trail *trail) {
    if (forbids_all(node))
        return (Variants){0};
    if (!ct_is_mapping(node))
        return variants;
    Keywords *keywords = allocate(run, sizeof *keywords);
    if (!keywords || !nest(run))
        return (Variants){0};
    ct_read_keywords(run, node, keywords);
    Variants narrowed = add_part(run, variants, keywords);
    if (has_keyword(keywords, KEY_REF))
        narrowed = add_reference(run, narrowed, keyword(keywords, KEY_REF), trail);
    ct_items all = keyword_items(run, keywords, KEY_ALL_OF);
    for (size_t i = 0; i < all.count && !run->failed; i++)
        narrowed = narrow(run, narrowed, all.values[i], trail);
    narrowed = add_choices(run, narrowed, keywords, KEY_ANY_OF, trail);
    narrowed = add_choices(run, narrowed, keywords, KEY_ONE_OF, trail);
    if (keyword_is_true(keywords, KEY_NULLABLE))
        add_null(run, &narrowed, variants);
    unnest(run);
    return narrowed;
}

Variants ct_variants_of(ct_run *run, Schema schema) {
    Variants anything = {0};
    PUSH(run, anything, (Variant){.root = schema.root, .types = JSON_ANY});
    Variants variants = narrow(run, anything, schema.node, NULL);
    return run->failed ? (Variants){0} : variants;
}

/* ---- One variant ---- */

ct_value ct_variant_keyword(const Variant *variant, Keyword which) {
    ct_value value = ct_undefined();
    for (const Part *part = variant->parts; part; part = part->next)
        if (has_keyword(part->keywords, which))
            value = keyword(part->keywords, which);
    return value;
}

/* A node that says what two others say, joined by "allOf" or by "anyOf". The first may be missing.
 */
static ct_value join_nodes(ct_run *run, const char *joint, ct_value first, ct_value second) {
    if (is_undefined(first))
        return second;
    return RECORD(run, joint, ct_list_of(run, (ct_value[]){first, second}, 2, FLAVOR_LIST));
}

Schema ct_variant_member(ct_run *run, const Variant *variant, ct_value name) {
    ct_value node = ct_undefined();
    for (const Part *part = variant->parts; part; part = part->next) {
        ct_value own = ct_member_node(run, part->keywords, name);
        if (!is_undefined(own))
            node = join_nodes(run, "allOf", node, own);
    }
    return (Schema){variant->root, node};
}

Schema ct_variant_item(ct_run *run, const Variant *variant, size_t index) {
    ct_value node = ct_undefined();
    for (const Part *part = variant->parts; part; part = part->next) {
        ct_value own = ct_item_node(run, part->keywords, index);
        if (!is_undefined(own))
            node = join_nodes(run, "allOf", node, own);
    }
    return (Schema){variant->root, node};
}

size_t ct_variant_prefix(ct_run *run, const Variant *variant) {
    size_t longest = 0;
    for (const Part *part = variant->parts; part; part = part->next) {
        size_t count = keyword_items(run, part->keywords, KEY_PREFIX_ITEMS).count;
        longest = count > longest ? count : longest;
    }
    return longest;
}

ct_value ct_variant_names(ct_run *run, const Variant *variant) {
    ct_value names = ct_map(run);
    for (const Part *part = variant->parts; part; part = part->next) {
        ct_entries properties = keyword_entries(run, part->keywords, KEY_PROPERTIES);
        for (size_t i = 0; i < properties.count && spend(run, 4); i++)
            if (is_string(properties.values[i].key))
                ct_put(run, names, properties.values[i].key, ct_boolean(false));
    }
    for (const Part *part = variant->parts; part; part = part->next) {
        ct_items required = keyword_items(run, part->keywords, KEY_REQUIRED);
        for (size_t i = 0; i < required.count && spend(run, 4); i++)
            if (is_string(required.values[i]))
                ct_put(run, names, required.values[i], ct_boolean(true));
    }
    return names;
}

CountRange ct_variant_counts(const Variant *variant, Keyword least, Keyword most) {
    CountRange range = {0, SIZE_MAX};
    for (const Part *part = variant->parts; part; part = part->next) {
        size_t own_least = ct_keyword_count(part->keywords, least, 0),
               own_most = ct_keyword_count(part->keywords, most, SIZE_MAX);
        range.least = own_least > range.least ? own_least : range.least;
        range.most = own_most < range.most ? own_most : range.most;
    }
    return range;
}

static void tighten(ct_run *run, Bound *bound, Bound other, Order tighter) {
    if (is_undefined(other.number))
        return;
    Order order =
        is_undefined(bound->number) ? tighter : ct_order_numbers(run, other.number, bound->number);
    if (order == tighter || (order == ORDER_SAME && other.is_exclusive))
        *bound = other;
}

static Bound tightest_bound(ct_run *run, const Variant *variant, Keyword inclusive,
                            Keyword exclusive, Order tighter) {
    Bound bound = {0};
    for (const Part *part = variant->parts; part; part = part->next) {
        tighten(run, &bound, (Bound){keyword(part->keywords, inclusive), false}, tighter);
        tighten(run, &bound, (Bound){keyword(part->keywords, exclusive), true}, tighter);
    }
    return bound;
}

Bound ct_lower_bound(ct_run *run, const Variant *variant) {
    return tightest_bound(run, variant, KEY_MINIMUM, KEY_EXCLUSIVE_MINIMUM, ORDER_GREATER);
}

Bound ct_upper_bound(ct_run *run, const Variant *variant) {
    return tightest_bound(run, variant, KEY_MAXIMUM, KEY_EXCLUSIVE_MAXIMUM, ORDER_LESS);
}

/* ---- All variants together ---- */

unsigned ct_schema_types(ct_run *run, Schema schema) {
    Checkpoint checkpoint = checkpoint_open(run);
    Variants variants = ct_variants_of(run, schema);
    unsigned types = 0;
    for (size_t i = 0; i < variants.count; i++)
        types |= variants.items[i].types;
    checkpoint_release(run, checkpoint);
    return types;
}

static Schema any_of(ct_run *run, ct_value root, ct_value nodes) {
    ct_items items = ct_items_of(run, nodes);
    if (items.count == 0)
        return (Schema){root, ct_boolean(false)};
    return (Schema){root, items.count == 1 ? items.values[0] : RECORD(run, "anyOf", nodes)};
}

/* A list cannot hold undefined, so the schema that allows anything is written as true. */
static ct_value node_of(Schema schema) {
    return is_undefined(schema.node) ? ct_boolean(true) : schema.node;
}

Schema ct_member_schema(ct_run *run, Schema object, ct_value name) {
    Variants variants = ct_variants_of(run, object);
    ct_value listed = ct_list(run), others = ct_list(run);
    for (size_t i = 0; i < variants.count; i++) {
        if (!(variants.items[i].types & JSON_OBJECT))
            continue;
        Schema member = ct_variant_member(run, &variants.items[i], name);
        ct_append(run, is_undefined(member.node) ? others : listed, node_of(member));
    }
    return any_of(run, object.root, ct_length(run, listed) > 0 ? listed : others);
}

Schema ct_item_schema(ct_run *run, Schema array, size_t index) {
    Variants variants = ct_variants_of(run, array);
    ct_value nodes = ct_list(run);
    for (size_t i = 0; i < variants.count; i++)
        if (variants.items[i].types & JSON_ARRAY)
            ct_append(run, nodes, node_of(ct_variant_item(run, &variants.items[i], index)));
    return any_of(run, array.root, nodes);
}
