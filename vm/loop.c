#include "vm/loop.h"

#include <inttypes.h>

#include "runtime/sweep.h"

LoopField ct_loop_field_named(ct_value name) {
    static const char names[FIELD_COUNT][10] = {"index0",   "index",    "first",     "last",
                                                "length",   "revindex", "revindex0", "previtem",
                                                "nextitem", "depth",    "depth0"};
    int field = 0;
    while (field < FIELD_COUNT && !string_is(name, names[field]))
        field++;
    return (LoopField)field;
}

/* Pulls a lazy source until it has given `count` items, or ends. */
static void pull(ct_run *run, Loop *loop, int64_t count) {
    List *items = loop->source.as.list;
    for (ct_value item; loop->dropped + items->count < count && !is_undefined(loop->lazy.source);) {
        write_barrier(run, items->birth);
        if (!ct_next(run, &loop->lazy, &item) || !ct_list_push(run, items, item))
            loop->lazy.source = ct_undefined();
    }
}

static int64_t length_of(ct_run *run, Loop *loop, int64_t enough) {
    if (!is_undefined(loop->lazy.source))
        pull(run, loop, enough);
    return loop->dropped + ct_length(run, loop->source);
}

/* CT_DONE past either end. */
static ct_value item_at(ct_run *run, Loop *loop, int64_t index) {
    if (index < 0 || index >= length_of(run, loop, index + 1))
        return run->failed ? failure() : ct_bare(CT_DONE);
    ct_value source = current(run, loop->source);
    if (is_type(source, CT_LIST))
        return source.as.list->items[index - loop->dropped];
    if (!loop->walks)
        return source.as.object->type->item(run, source.as.object->self, ct_integer(index));
    if (!is_type(source, CT_MAP) && !loop->copy) {
        write_barrier(run, loop->birth);
        loop->copy = ct_as_map(run, source);
    }
    const Map *map = is_type(source, CT_MAP) ? source.as.map : loop->copy;
    if (!map || index >= map->count)
        return map ? ct_bare(CT_DONE) : failure();
    return entry_part(run, &map->entries[index], loop->part);
}

static ct_value neighbour(ct_run *run, Loop *loop, int64_t index, ct_value otherwise) {
    ct_value item = item_at(run, loop, index);
    return is_type(item, CT_DONE) ? as_language_has_it(run, otherwise) : item;
}

ct_value ct_loop_field(ct_run *run, Loop *loop, LoopField field) {
    int64_t index = loop->index;
    switch (field) {
    case FIELD_INDEX0:
        return ct_integer(index);
    case FIELD_INDEX:
        return ct_integer(index + 1);
    case FIELD_FIRST:
        return ct_boolean(index == 0);
    case FIELD_LAST:
        return ct_boolean(index + 1 >= length_of(run, loop, index + 2));
    case FIELD_LENGTH:
        return ct_integer(length_of(run, loop, INT64_MAX));
    case FIELD_REVINDEX:
        return ct_integer(length_of(run, loop, INT64_MAX) - index);
    case FIELD_REVINDEX0:
        return ct_integer(length_of(run, loop, INT64_MAX) - index - 1);
    case FIELD_PREVITEM:
        return neighbour(run, loop, index - 1, UNDEFINED_BECAUSE("there is no previous item"));
    case FIELD_NEXTITEM:
        return neighbour(run, loop, index + 1, UNDEFINED_BECAUSE("there is no next item"));
    case FIELD_DEPTH:
        return ct_integer(loop->depth + 1);
    case FIELD_DEPTH0:
        return ct_integer(loop->depth);
    default:
        return ct_undefined();
    }
}

/* ---- The `loop` object ---- */

static ct_value cycle(ct_run *run, void *self, const ct_arguments *arguments) {
    const Loop *loop = self;
    if (arguments->count == 0 || arguments->named)
        return ct_fail(run, "loop.cycle takes the items to cycle through, with no names");
    return arguments->values[(size_t)loop->index % arguments->count];
}

static ct_value changed(ct_run *run, void *self, const ct_arguments *arguments) {
    Loop *loop = self;
    if (arguments->named)
        return ct_fail(run, "loop.changed takes no named arguments");
    ct_value values = ct_list_of(run, arguments->values, arguments->count, FLAVOR_TUPLE);
    if (ct_failed(values) || ct_equal(run, loop->last_changed, values))
        return ct_boolean(false);
    write_barrier(run, loop->birth);
    loop->last_changed = values;
    return ct_boolean(true);
}

static ct_value loop_attribute(ct_run *run, void *self, ct_value name) {
    static const ct_class cycle_class = {.name = "method", .call = cycle};
    static const ct_class changed_class = {.name = "method", .call = changed};
    if (string_is(name, "cycle") || string_is(name, "changed"))
        return ct_object(run, string_is(name, "cycle") ? &cycle_class : &changed_class, self);
    return ct_loop_field(run, self, ct_loop_field_named(name));
}

static int64_t loop_length(ct_run *run, void *self) {
    return length_of(run, self, INT64_MAX);
}

static ct_value recurse(ct_run *run, void *self, const ct_arguments *arguments) {
    const Loop *loop = self;
    if (!loop->body)
        return ct_fail(run, "only a loop that is marked 'recursive' can be called");
    if (arguments->count + arguments->named != 1 ||
        (arguments->named && !string_is(arguments->names[0], "iterable")))
        return ct_fail(run, "loop(iterable) takes one argument");
    Frame *frame = closure_frame(
        run, &(Closure){.function = loop->body->function, .outer = loop->body->outer});
    if (frame) {
        frame->registers[0] = arguments->values[0];
        frame->registers[1] = ct_integer(loop->depth + 1);
    }
    return ct_execute_nested(run, frame) ? written_text(run) : failure();
}

static ct_value loop_text(ct_run *run, void *self, bool quoted) {
    const Loop *loop = self;
    return ct_format(run, "<LoopContext %" PRId64 "/%" PRId64 ">", loop->index + 1,
                     loop_length(run, self));
}

static const ct_class loop_class = {
    .name = "LoopContext",
    .attribute = loop_attribute,
    .length = loop_length,
    .call = recurse,
    .text = loop_text,
};

/* ---- Running ---- */

static ct_value items_of(ct_run *run, ct_value subject, LoopMode mode) {
    if (mode == LOOP_ITEMS_FILTER)
        return ct_call_intrinsic(run, CT_FILTER, "items", &(ct_arguments){&subject, 1, NULL, 0});
    return ct_call(run, ct_member(run, subject, LITERAL("items")), &(ct_arguments){0});
}

static bool take_source(ct_run *run, Loop *loop, ct_value source, LoopMode mode) {
    bool wants_entries = mode == LOOP_ITEMS_METHOD || mode == LOOP_ITEMS_FILTER;
    if (wants_entries && !is_type(source, CT_MAP) && !ct_is_mapping(source))
        return take_source(run, loop, items_of(run, source, mode), LOOP_PLAIN);
    if (!wants_entries)
        source = iterated(run, source);
    if (is_mapping_or_view(source)) {
        loop->walks = true;
        loop->part = wants_entries ? PART_PAIR : viewed_part(source);
        loop->copy = NULL;
        loop->source = ct_begin_walk(run, viewed_mapping(source), &loop->walk);
        if (loop->part == PART_PAIR && is_type(loop->source, CT_MAP))
            loop->map = loop->source.as.map;
    } else if (has_protocol(source, CT_ITERATOR)) {
        loop->lazy.source = source;
        loop->source = ct_list(run);
        loop->drops_items = run->keeper != NULL;
    } else if (has_protocol(source, CT_SEQUENCE)) {
        loop->step = LATER_FUNCTION(source, step);
        loop->source = source;
    } else {
        loop->source = ct_as_list(run, source);
        loop->list = loop->source.as.list;
    }
    return !run->failed;
}

Loop *ct_loop_begin(ct_run *run, Frame *frame, const Instruction *begin, Loop *outer) {
    Birth birth = birth_now(run);
    Loop *loop = allocate(run, sizeof *loop);
    if (!loop)
        return NULL;
    ct_value source = operand_of(frame, begin->b);
    loop->object = (Object){&loop_class, loop};
    loop->list = NULL;
    loop->map = NULL;
    loop->index = -1;
    loop->outer = outer;
    loop->base = begin->a;
    loop->lazy = (Cursor){0};
    loop->dropped = 0;
    loop->drops_items = loop->walks = loop->has_whole_pass = false;
    loop->step = NULL;
    loop->birth = birth;
    loop->last_changed = ct_none();
    bool recursive = begin->mode == LOOP_RECURSIVE;
    loop->body = recursive ? frame : NULL;
    loop->depth =
        recursive && is_integer(frame->registers[1]) ? (uint32_t)frame->registers[1].as.integer : 0;
    loop->source = source;
    if (begin->mode == LOOP_PLAIN && is_current(run, source, CT_LIST))
        loop->list = source.as.list;
    else if (!take_source(run, loop, source, begin->mode))
        return NULL;
    frame->registers[begin->a] = make_object(&loop->object);
    loop->checkpoint = checkpoint_open(run);
    return loop;
}

static void end_pass(ct_run *run, Frame *frame, const Loop *loop) {
    size_t count = frame->function->registers - (size_t)loop->base - 1;
    if (checkpoint_release(run, loop->checkpoint))
        memset(frame->registers + loop->base + 1, 0, count * sizeof(ct_value));
    run->fuel -= (int64_t)count / 4;
}

/* From now on the loop keeps its items, as it does in a run without a keeper. */
static void stop_dropping(ct_run *run, Loop *loop) {
    checkpoint_close(run, loop->checkpoint);
    loop->checkpoint = checkpoint_open(run);
    loop->drops_items = false;
}

/* Ends a pass over a lazy source, whose items are made during the passes and go with their memory.
 * Two are still needed, and move to a new list: the one that `previtem` gives next, and the one
 * that `last` has read. */
NEVER_INLINE void drop_items(ct_run *run, Frame *frame, Loop *loop) {
    const List *list = loop->source.as.list;
    int64_t first = loop->index > 0 ? loop->index : 0;
    size_t count = (size_t)(loop->dropped + list->count - first);
    ct_value carried[MOST_CARRIED] = {0};
    void *parked[MOST_CARRIED];
    for (size_t i = 0; i < count && i < MOST_CARRIED; i++)
        carried[i] = list->items[(size_t)(first - loop->dropped) + i];
    bool frees = run->oldest_change >= loop->checkpoint.position;
    if (count > MOST_CARRIED || (frees && !ct_park_all(run, carried, count, parked))) {
        stop_dropping(run, loop);
        return;
    }
    end_pass(run, frame, loop);
    loop->checkpoint = checkpoint_open(run);
    for (size_t i = 0; frees && i < count; i++)
        carried[i] = run->keeper->unpark(run, parked[i]);
    loop->source = ct_list_of(run, carried, count, FLAVOR_LIST);
    loop->dropped = first;
}

void ct_loop_release(ct_run *run, Frame *frame, Loop *loop) {
    if (UNLIKELY(loop->drops_items)) {
        drop_items(run, frame, loop);
        return;
    }
    end_pass(run, frame, loop);
    loop->checkpoint = checkpoint_open(run);
}

static ct_value next_of_sequence(ct_run *run, Loop *loop) {
    const Object *sequence = loop->source.as.object;
    if (loop->index + 1 >= sequence->type->length(run, sequence->self))
        return ct_bare(CT_DONE);
    return sequence->type->item(run, sequence->self, ct_integer(++loop->index));
}

NEVER_INLINE ct_value next_of_other(ct_run *run, Frame *frame, Loop *loop) {
    if (run->failed)
        return failure();
    /* Where a lazy source's items are kept, they are pulled between the passes' checkpoints. */
    if (!is_undefined(loop->lazy.source) && !loop->drops_items) {
        end_pass(run, frame, loop);
        pull(run, loop, loop->index + 2);
        loop->checkpoint = checkpoint_open(run);
    }
    ct_value item = item_at(run, loop, loop->index + 1);
    loop->index += !is_type(item, CT_DONE);
    return item;
}

static bool next_entry(ct_run *run, Loop *loop, ct_entry *entry) {
    bool is_there = spend(run, 2) && ct_walk(run, loop->source, (size_t)(loop->index + 1),
                                             loop->part, &loop->walk, entry);
    loop->index += is_there;
    return is_there;
}

ct_value ct_loop_next_of_any(ct_run *run, Frame *frame, Loop *loop) {
    ct_entry entry;
    if (loop->walks && next_entry(run, loop, &entry))
        return entry_part(run, &entry, loop->part);
    if (loop->walks)
        return run->failed ? failure() : ct_bare(CT_DONE);
    /* A host's list, or a range. */
    bool is_sequence = has_protocol(loop->source, CT_SEQUENCE) &&
                       !may_have_stand_in(run, loop->source.as.object->self);
    ct_value item = is_sequence ? next_of_sequence(run, loop) : next_of_other(run, frame, loop);
    return spend(run, 2) && !run->failed ? item : failure();
}

bool ct_loop_next_pair(ct_run *run, Frame *frame, Loop *loop, ct_entry *pair) {
    if (loop->walks && loop->part == PART_PAIR)
        return next_entry(run, loop, pair);
    ct_value item = loop_next(run, frame, loop), halves[2];
    if (is_type(item, CT_DONE) || ct_failed(item) || !ct_unpack(run, item, halves, 2))
        return false;
    *pair = (ct_entry){halves[0], halves[1]};
    return true;
}

bool ct_unpack(ct_run *run, ct_value iterable, ct_value *targets, size_t count) {
    Cursor cursor;
    size_t found = 0;
    if (!ct_iterate(run, iterable, &cursor))
        return false;
    for (ct_value item; found <= count && ct_next(run, &cursor, &item); found++)
        if (found < count)
            targets[found] = item;
    if (found != count)
        ct_fail(run, "too %s values to unpack: expected %zu", found > count ? "many" : "few",
                count);
    return !run->failed;
}

/* ---- A loop's filter ---- */

typedef struct FilteredItems {
    Object object;
    Closure filter;
    Cursor items;
} FilteredItems;

static ct_value next_passed(ct_run *run, void *self) {
    FilteredItems *filtered = self;
    for (ct_value item; ct_next(run, &filtered->items, &item);) {
        Checkpoint checkpoint = checkpoint_open(run);
        Frame *frame = closure_frame(run, &filtered->filter);
        if (frame)
            frame->registers[0] = item;
        bool passed = ct_execute_nested(run, frame) && frame->passed;
        checkpoint_release(run, checkpoint);
        if (passed)
            return item;
    }
    return run->failed ? failure() : ct_bare(CT_DONE);
}

ct_value ct_filter_items(ct_run *run, ct_value iterable, const Function *filter,
                         const Frame *outer) {
    static const ct_class filtered_class = {
        .name = "generator", .protocol = CT_ITERATOR, .next = next_passed};
    FilteredItems *filtered = allocate(run, sizeof *filtered);
    if (!filtered)
        return failure();
    *filtered = (FilteredItems){.object = {&filtered_class, filtered},
                                .filter = {.function = filter, .outer = outer}};
    return ct_iterate(run, iterable, &filtered->items) ? make_object(&filtered->object) : failure();
}
