/* The filters that are lazy in Jinja. Each gives an iterator, which does nothing, and so reports
 * no error, until its first item is asked for. */
#include "stdlib/jinja/generators.h"

#include "stdlib/jinja/pairs.h"
#include "stdlib/jinja/path.h"
#include "stdlib/library.h"

enum {
    MOST_ARGUMENTS = 3
};

/* A filter or test that is called for each item, with the same further arguments. */
typedef struct Callback {
    ct_intrinsic_kind kind;
    ct_value name;
    const Binding *binding; /* NULL until the first call */
    ct_value *values;       /* the first is for the item */
    ct_arguments arguments;
    bool is_bound; /* `values` has just one for each parameter */
} Callback;

typedef struct Generator Generator;
/* Gives the next item, or CT_DONE. Once the run has failed, the result does not matter. */
typedef ct_value Step(ct_run *run, Generator *generator);

struct Generator {
    Object object;
    Birth birth;
    Step *step; /* first one that sets the rest up; NULL when there are no more items */
    bool is_running;
    bool is_stream;
    ct_value args[MOST_ARGUMENTS]; /* the filter's own */
    Cursor cursor;
    Path path;
    union {
        Callback callback; /* map and select */
        Map *seen;         /* unique */
        ct_value held;     /* batch: the item that opens the next row, or CT_DONE */
    };
    bool by_attribute, rejects; /* map, select and their kin */
};

static ct_value done(void) {
    return ct_bare(CT_DONE);
}

static ct_value generator_next(ct_run *run, void *self) {
    Generator *generator = self;
    if (generator->is_running)
        return ct_fail(run, "a lazy filter cannot read its own result");
    if (is_frozen(run, generator->birth))
        return ct_fail(run,
                       "a lazy filter's result cannot be passed into a render; make it a list");
    generator->is_running = true;
    ct_value item = generator->step ? generator->step(run, generator) : done();
    generator->is_running = false;
    if (run->failed || is_type(item, CT_DONE))
        generator->step = NULL;
    return run->failed ? failure() : item;
}

static const ct_class generator_class = {
    .name = "generator", .protocol = CT_ITERATOR, .next = generator_next};

bool ct_reads_host_iterator(ct_value iterator) {
    const Generator *generator = ct_self(iterator, &generator_class);
    return generator ? generator->is_stream
                     : is_foreign(iterator) || has_protocol(iterator, CT_ITERATOR);
}

static ct_value generate(ct_run *run, Step *start, const ct_value *args, size_t count) {
    Birth birth = birth_now(run);
    Generator *generator = allocate(run, sizeof *generator);
    if (!generator)
        return failure();
    generator->object = (Object){&generator_class, generator};
    generator->birth = birth;
    generator->step = start;
    generator->is_running = false;
    generator->is_stream = is_stream(run, args[0]);
    for (size_t i = 0; i < count; i++)
        generator->args[i] = args[i];
    return make_object(&generator->object);
}

/* Ends the setting up, whose memory the generator now holds, and takes the first real step. */
static ct_value proceed(ct_run *run, Generator *generator, ct_value source, Step *step) {
    if (run->failed || !ct_iterate(run, source, &generator->cursor))
        return failure();
    write_barrier(run, generator->birth);
    generator->step = step;
    return step(run, generator);
}

/* ---- map, select and reject ---- */

/* `rest` holds the callback's name and then its positional arguments. */
static void prepare_callback(ct_run *run, Callback *callback, ct_intrinsic_kind kind, ct_items rest,
                             const Map *keywords) {
    size_t total = rest.count + keywords->count;
    ct_value *values = allocate_array(run, total + keywords->count, sizeof *values);
    if (!values)
        return;
    for (size_t i = 0; i < rest.count; i++)
        values[i] = rest.values[i];
    for (size_t i = 0; i < keywords->count; i++) {
        values[rest.count + i] = keywords->entries[i].value;
        values[total + i] = keywords->entries[i].key;
    }
    *callback = (Callback){.kind = kind,
                           .name = rest.values[0],
                           .values = values,
                           .arguments = {values, rest.count, values + total, keywords->count}};
}

static bool resolve_callback(ct_run *run, Callback *callback) {
    const Binding *binding = callback->binding = ct_require(run, callback->kind, callback->name);
    callback->is_bound = binding && binding->count == callback->arguments.count &&
                         !callback->arguments.named && !binding->takes_rest &&
                         !binding->takes_keywords;
    return binding != NULL;
}

static inline ct_value call_back(ct_run *run, Callback *callback, ct_value item) {
    if (ct_failed(item) || (!callback->binding && !resolve_callback(run, callback)))
        return failure();
    callback->values[0] = item;
    if (!callback->is_bound)
        return ct_invoke(run, callback->binding, &callback->arguments);
    size_t start = output_size(run);
    return finish_call(run, start, call_bound(run, callback->binding, callback->values));
}

static ct_value next_filtered(ct_run *run, Generator *generator) {
    ct_value item;
    return ct_next(run, &generator->cursor, &item) ? call_back(run, &generator->callback, item)
                                                   : done();
}

static ct_value next_attribute(ct_run *run, Generator *generator) {
    ct_value item;
    return ct_next(run, &generator->cursor, &item) ? ct_follow_path(run, &generator->path, item)
                                                   : done();
}

/* Only what an item was mapped to is kept, and not the item. */
static ct_value next_swept(ct_run *run, Generator *generator) {
    Checkpoint checkpoint = checkpoint_open(run);
    ct_value result = (generator->by_attribute ? next_attribute : next_filtered)(run, generator);
    if (!is_type(result, CT_DONE))
        ct_sweep(run, &checkpoint, &result, 1);
    checkpoint_close(run, checkpoint);
    return result;
}

static ct_value start_map(ct_run *run, Generator *generator) {
    ct_value source = generator->args[0];
    ct_items rest = ct_items_of(run, generator->args[1]);
    const Map *keywords = generator->args[2].as.map;
    if (!ct_truth(run, source))
        return done();
    generator->by_attribute = rest.count == 0;
    if (rest.count > 0) {
        prepare_callback(run, &generator->callback, CT_FILTER, rest, keywords);
        return proceed(run, generator, source, generator->is_stream ? next_swept : next_filtered);
    }
    const ct_entry *attribute = ct_map_find(run, keywords, LITERAL("attribute"));
    if (!attribute)
        return ct_fail(run, "map needs the name of a filter, or attribute=");
    generator->path = ct_parse_path(run, attribute->value);
    for (const ct_entry *entry = keywords->entries; entry < keywords->entries + keywords->count;
         entry++) {
        if (string_is(entry->key, "default"))
            generator->path.fallback = entry->value;
        else if (entry != attribute)
            return ct_fail(run, "map(attribute, default) takes no argument named '%.*s'",
                           STRING_ARGS(entry->key));
    }
    return proceed(run, generator, source, generator->is_stream ? next_swept : next_attribute);
}

static ct_value filter_map(ct_run *run, const ct_value *args) {
    return generate(run, start_map, args, 3);
}

ALWAYS_INLINE ct_value find_selected(ct_run *run, Generator *generator, Checkpoint *swept) {
    for (ct_value item; ct_next(run, &generator->cursor, &item);) {
        ct_value verdict = ct_follow_path(run, &generator->path, item);
        if (generator->callback.values)
            verdict = call_back(run, &generator->callback, verdict);
        bool passes = is_type(verdict, CT_BOOLEAN) ? verdict.as.integer : ct_truth(run, verdict);
        if (passes != generator->rejects || run->failed)
            return item;
        if (swept)
            ct_sweep(run, swept, NULL, 0);
    }
    return done();
}

static ct_value next_selected(ct_run *run, Generator *generator) {
    if (!generator->is_stream)
        return find_selected(run, generator, NULL);
    Checkpoint checkpoint = checkpoint_open(run);
    ct_value item = find_selected(run, generator, &checkpoint);
    checkpoint_close(run, checkpoint);
    return item;
}

static ct_value start_selection(ct_run *run, Generator *generator) {
    ct_items rest = ct_items_of(run, generator->args[1]);
    ct_value attribute = ct_none();
    if (!ct_truth(run, generator->args[0]))
        return done();
    if (generator->by_attribute) {
        if (rest.count == 0)
            return ct_fail(run, "%s needs the name of an attribute",
                           generator->rejects ? "rejectattr" : "selectattr");
        attribute = *rest.values++;
        rest.count--;
    }
    generator->path = ct_parse_path(run, attribute);
    generator->callback.values = NULL;
    if (rest.count > 0)
        prepare_callback(run, &generator->callback, CT_TEST, rest, generator->args[2].as.map);
    return proceed(run, generator, generator->args[0], next_selected);
}

static ct_value selection(ct_run *run, const ct_value *args, bool by_attribute, bool rejects) {
    ct_value result = generate(run, start_selection, args, 3);
    Generator *generator = ct_self(result, &generator_class);
    if (generator) {
        generator->by_attribute = by_attribute;
        generator->rejects = rejects;
    }
    return result;
}

static ct_value filter_select(ct_run *run, const ct_value *args) {
    return selection(run, args, false, false);
}

static ct_value filter_reject(ct_run *run, const ct_value *args) {
    return selection(run, args, false, true);
}

static ct_value filter_selectattr(ct_run *run, const ct_value *args) {
    return selection(run, args, true, false);
}

static ct_value filter_rejectattr(ct_run *run, const ct_value *args) {
    return selection(run, args, true, true);
}

/* ---- unique, items and reverse ---- */

static ct_value next_unique(ct_run *run, Generator *generator) {
    Map *seen = generator->seen;
    uint32_t known = seen->count;
    for (ct_value item; ct_next(run, &generator->cursor, &item);) {
        ct_value key = ct_follow_path(run, &generator->path, item);
        if (!put_counted(run, seen, key, ct_none()))
            return failure();
        if (seen->count > known) {
            write_barrier(run, generator->birth);
            return item;
        }
    }
    return done();
}

static ct_value start_unique(ct_run *run, Generator *generator) {
    generator->path = ct_parse_key_path(run, generator->args[2], generator->args[1]);
    generator->seen = map_new(run, 8);
    return proceed(run, generator, generator->args[0], next_unique);
}

static ct_value filter_unique(ct_run *run, const ct_value *args) {
    return generate(run, start_unique, args, 3);
}

static ct_value next_item(ct_run *run, Generator *generator) {
    ct_value item;
    return ct_next(run, &generator->cursor, &item) ? item : done();
}

static ct_value start_items(ct_run *run, Generator *generator) {
    ct_value mapping = generator->args[0];
    if (counts_as_undefined(mapping))
        return done();
    if (is_foreign(mapping))
        return proceed(run, generator, ct_host_operation(run, "items", &mapping, 1), next_item);
    if (!ct_is_mapping(mapping))
        return ct_fail_type(run, "items: the value", "a mapping", mapping);
    return proceed(run, generator, ct_mapping_view(run, mapping, PART_PAIR), next_item);
}

static ct_value filter_items(ct_run *run, const ct_value *args) {
    return generate(run, start_items, args, 1);
}

/* The cursor's position counts the items that are left. */
static ct_value next_backward(ct_run *run, Generator *generator) {
    ct_value source = current(run, generator->args[0]);
    uint64_t left = generator->cursor.position--;
    if (left == 0 || (int64_t)left > ct_length(run, source))
        return done();
    if (is_type(source, CT_LIST))
        return source.as.list->items[left - 1];
    return source.as.object->type->item(run, source.as.object->self, ct_integer((int64_t)left - 1));
}

static ct_value filter_reverse(ct_run *run, const ct_value *args) {
    if (is_string(args[0]))
        return ct_slice(run, args[0], ct_none(), ct_none(), ct_integer(-1));
    ct_value source = ct_is_list(args[0]) ? args[0] : ct_as_list(run, args[0]);
    if (ct_failed(source))
        return source;
    /* What can only be read forward comes back as a list, not as an iterator. */
    if (has_protocol(args[0], CT_ITERATOR))
        return ct_slice(run, source, ct_none(), ct_none(), ct_integer(-1));
    ct_value result = generate(run, next_backward, &source, 1);
    Generator *generator = ct_self(result, &generator_class);
    if (generator)
        generator->cursor.position = (uint64_t)ct_length(run, source);
    return result;
}

/* ---- batch and slice ---- */

static ct_value fill_row(ct_run *run, List *row, ct_value size, ct_value filler) {
    if (is_none(filler) || !ct_compare(run, COMPARE_LESS, ct_integer(row->count), size))
        return list_value(row, FLAVOR_LIST);
    if (!is_integer(size))
        return ct_fail_type(run, "batch: linecount", "a 64-bit integer", size);
    List *full = list_new(run, saturated_size(size.as.integer));
    for (size_t i = 0; full && i < full->count && spend(run, 1); i++)
        full->items[i] = i < row->count ? row->items[i] : filler;
    return list_value(full, FLAVOR_LIST);
}

static ct_value next_batch(ct_run *run, Generator *generator) {
    ct_value size = generator->args[1];
    List *row = list_new(run, 0);
    if (!row || (!is_type(generator->held, CT_DONE) && !ct_list_push(run, row, generator->held)))
        return failure();
    for (ct_value item; ct_next(run, &generator->cursor, &item);) {
        if (ct_equal(run, ct_integer(row->count), size)) {
            /* Only an object can give an item that is newer than the generator. */
            if (is_type(generator->cursor.source, CT_OBJECT) && !is_immediate(item))
                write_barrier(run, generator->birth);
            generator->held = item;
            return list_value(row, FLAVOR_LIST);
        }
        if (!ct_list_push(run, row, item))
            return failure();
    }
    generator->step = NULL;
    return row->count ? fill_row(run, row, size, generator->args[2]) : done();
}

static ct_value start_batch(ct_run *run, Generator *generator) {
    generator->held = done();
    return proceed(run, generator, generator->args[0], next_batch);
}

static ct_value filter_batch(ct_run *run, const ct_value *args) {
    return generate(run, start_batch, args, 3);
}

/* The cursor's position counts the slices. The first few take one item more than the rest. */
static ct_value next_slice(ct_run *run, Generator *generator) {
    const List *all = generator->cursor.source.as.list;
    uint64_t slices = (uint64_t)generator->args[1].as.integer,
             number = generator->cursor.position++;
    if (number == slices)
        return done();
    size_t size = all->count / slices, longer = all->count % slices;
    size_t start = number * size + (number < longer ? number : longer);
    ct_value slice = ct_list_of(run, all->items + start, size + (number < longer), FLAVOR_LIST);
    if (number >= longer && !is_none(generator->args[2]))
        ct_append(run, slice, generator->args[2]);
    return slice;
}

static ct_value start_slice(ct_run *run, Generator *generator) {
    ct_items items = ct_items_of(run, generator->args[0]);
    ct_value slices = generator->args[1];
    if (!is_integer(slices))
        return ct_fail_type(run, "slice: slices", "a 64-bit integer", slices);
    if (slices.as.integer <= 0)
        return slices.as.integer ? done() : ct_fail(run, "slice: slices cannot be zero");
    return proceed(run, generator, ct_list_of(run, items.values, items.count, FLAVOR_LIST),
                   next_slice);
}

static ct_value filter_slice(ct_run *run, const ct_value *args) {
    return generate(run, start_slice, args, 3);
}

static const ct_intrinsic rows[] = {
    {ROW(CT_FILTER, "map", "value, *args, **kwargs", filter_map,
         "Passes each item through the named filter, or takes its `attribute` or else `default`."),
     .traits = CT_KEEPS_VIEWS},
    {ROW(CT_FILTER, "select", "value, *args, **kwargs", filter_select,
         "The items that pass the named test, or without one, those that are true."),
     .traits = CT_KEEPS_VIEWS},
    {ROW(CT_FILTER, "reject", "value, *args, **kwargs", filter_reject,
         "The items that fail the named test, or without one, those that are false."),
     .traits = CT_KEEPS_VIEWS},
    {ROW(CT_FILTER, "selectattr", "value, *args, **kwargs", filter_selectattr,
         "The items whose attribute passes the named test, or without one, is true."),
     .traits = CT_KEEPS_VIEWS},
    {ROW(CT_FILTER, "rejectattr", "value, *args, **kwargs", filter_rejectattr,
         "The items whose attribute fails the named test, or without one, is false."),
     .traits = CT_KEEPS_VIEWS},
    {ROW(CT_FILTER, "unique", "value, case_sensitive=false, attribute=none", filter_unique,
         "The items, without those that repeat an earlier one.")},
    {ROW(CT_FILTER, "items", "value", filter_items,
         "The key and value pairs of a mapping; nothing for an undefined value."),
     .traits = CT_KEEPS_VIEWS},
    {ROW(CT_FILTER, "reverse", "value", filter_reverse, "The items or characters, last first."),
     .traits = CT_KEEPS_VIEWS},
    {ROW(CT_FILTER, "batch", "value, linecount, fill_with=none", filter_batch,
         "The items in lists of `linecount` each.")},
    {ROW(CT_FILTER, "slice", "value, slices, fill_with=none", filter_slice,
         "The items in `slices` lists of nearly equal length.")},
};
DEFINE_TABLE(ct_generator_table, rows);
