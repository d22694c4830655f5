#include "runtime/builder.h"

#include "runtime/access.h"

static ct_value refuse(const Builder *builder, const char *problem) {
    return ct_fail(builder->run, "the command '%.*s' is malformed: %s", STRING_ARGS(builder->name),
                   problem);
}

ct_value ct_fail_repeated_key(ct_run *run, ct_value command, ct_value key) {
    return ct_fail(run, "the command '%.*s' is malformed: '%.*s' is given twice; give it once",
                   STRING_ARGS(command), STRING_ARGS(key));
}

static void build_add(Builder *builder, ct_value value) {
    (void)PUSH(builder->run, builder->stack, value);
}

static ct_value pair_up(const Builder *builder, const ct_value *members, size_t count) {
    ct_run *run = builder->run;
    Map *map = map_new(run, count / 2);
    for (size_t i = 0; map && i < count; i += 2) {
        if (i + 1 == count || !is_string(members[i]))
            return refuse(builder, "each key needs one value");
        if (!map_put_name(run, map, members[i], members[i + 1]))
            return failure();
        if (map->count <= i / 2)
            return ct_fail_repeated_key(run, builder->name, members[i]);
    }
    return map ? map_value(map) : failure();
}

static ct_value close_bracket(Builder *builder, BuildStep step) {
    if (builder->base == 0)
        return refuse(builder, "no bracket is open");
    const ct_value *members = builder->stack.items + builder->base;
    size_t count = builder->stack.count - builder->base;
    builder->stack.count = builder->base - 1;
    builder->base = (size_t)members[-1].as.integer;
    if (step == BUILD_LIST)
        return ct_list_of(builder->run, members, count, FLAVOR_LIST);
    if (step != BUILD_ARGUMENTS || count != 1)
        return pair_up(builder, members, count);
    return is_type(members[0], CT_MAP)
               ? members[0]
               : refuse(builder, "an argument without a name must be a mapping");
}

static void build_items(Builder *builder, ct_value list) {
    ct_items items = ct_items_of(builder->run, list);
    for (size_t i = 0; i < items.count && !builder->run->failed; i++)
        build_add(builder, items.values[i]);
}

void ct_build(Builder *builder, BuildStep step, ct_value value) {
    if (step == BUILD_OPEN) {
        if (PUSH(builder->run, builder->stack, ct_integer((int64_t)builder->base)))
            builder->base = builder->stack.count;
    } else if (step == BUILD_ITEMS && is_type(value, CT_LIST)) {
        build_items(builder, value);
    } else if (step == BUILD_ARGUMENTS) {
        builder->arguments = close_bracket(builder, step);
    } else {
        build_add(builder, step > BUILD_ITEMS ? close_bracket(builder, step) : value);
    }
}
