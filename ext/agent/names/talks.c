/* The chat room. Its lists stay lazy through `.KEY` and slices, so that the last message of a long
 * conversation costs no more than that of a short one. */
#include "ext/agent/rows.h"

/* Y-Agent's manual has the first names, and its program has the second. */
static ct_value field_named(ct_value name) {
    static const char names[][2][12] = {{"id", "id"},
                                        {"from_role", "sender"},
                                        {"to_role", "receiver"},
                                        {"message", "message"},
                                        {"send_time", "time"}};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (string_is(name, names[i][0]) || string_is(name, names[i][1]))
            return make_string(names[i][0], strlen(names[i][0]), STRING_ASCII);
    return ct_undefined();
}

/* The state's records, or one of them. */
typedef struct View {
    ct_value source;
    ct_value field; /* the one that each item is cut down to, or undefined */
} View;

static ct_value new_view(ct_run *run, const ct_class *type, ct_value source, ct_value field) {
    View *view = run->failed ? NULL : allocate(run, sizeof *view);
    if (!view)
        return failure();
    *view = (View){source, field};
    return ct_object(run, type, view);
}

static int64_t view_length(ct_run *run, void *self) {
    return ct_length(run, ((const View *)self)->source);
}

static ct_value talk_item(ct_run *run, void *self, ct_value key) {
    ct_value field = field_named(key);
    ct_value found = ct_item(run, ((const View *)self)->source, is_string(field) ? field : key);
    return is_undefined(found) ? ct_undefined() : found;
}

static ct_value talk_entries(ct_run *run, void *self) {
    const Map *map = ct_as_map(run, ((const View *)self)->source);
    return map ? map_value((Map *)map) : failure();
}

static const ct_class talk_class = {.name = "dict",
                                    .protocol = CT_MAPPING,
                                    .length = view_length,
                                    .item = talk_item,
                                    .entries = talk_entries};

static ct_value new_talks(ct_run *run, ct_value records, ct_value field);

static ct_value talks_attribute(ct_run *run, void *self, ct_value name) {
    const View *talks = self;
    ct_value field = is_undefined(talks->field) ? field_named(name) : ct_undefined();
    return is_undefined(field) ? field : new_talks(run, talks->source, field);
}

static ct_value talks_item(ct_run *run, void *self, ct_value index) {
    const View *talks = self;
    ct_value record = ct_item(run, talks->source, index);
    if (is_undefined(talks->field))
        return new_view(run, &talk_class, record, ct_undefined());
    ct_value value = ct_item(run, record, talks->field);
    return is_undefined(value) ? ct_none() : value;
}

static ct_value talks_slice(ct_run *run, void *self, int64_t start, int64_t step, int64_t count) {
    const View *talks = self;
    if (count == 0)
        return ct_list(run);
    /* Going backwards, a stop of -1 would mean the last item. */
    int64_t stop = start + (count - 1) * step + (step > 0 ? 1 : -1);
    ct_value part = ct_slice(run, talks->source, ct_integer(start),
                             stop < 0 ? ct_none() : ct_integer(stop), ct_integer(step));
    return new_talks(run, part, talks->field);
}

static ct_value new_talks(ct_run *run, ct_value records, ct_value field) {
    static const ct_class talks_class = {.name = "list",
                                         .protocol = CT_SEQUENCE,
                                         .attribute = talks_attribute,
                                         .length = view_length,
                                         .item = talks_item,
                                         .slice = talks_slice};
    return new_view(run, &talks_class, records, field);
}

static ct_value party(ct_run *run, ct_value name, const char *what) {
    if (is_none(name))
        return LITERAL("");
    return ct_expect_string(run, name, what) ? name : failure();
}

static ct_value get_talks(ct_run *run, const ct_value *args) {
    ct_value from = party(run, args[0], "from"), to = party(run, args[1], "to");
    ct_value count = is_none(args[2]) ? ct_integer(0) : args[2];
    if (run->failed || !ct_expect_integer(run, count, "count"))
        return failure();
    if (count.as.integer < 0)
        return ct_fail(run, "get_talks: count cannot be negative");
    if (setup_of(run)->is_stateless && ct_failed(needed_part(run, "talks")))
        return failure();
    return new_talks(run, ct_talks(run, from, to, count.as.integer), ct_undefined());
}

static ct_value global_chat_room(ct_run *run, const ct_value *args) {
    return ct_dotted_scope(run, LITERAL("sys.chat_room."));
}

static const ct_intrinsic rows[] = {
    {AGENT_ROW(CT_GLOBAL, "sys.chat_room", NULL, global_chat_room,
               "The names that start with `sys.chat_room.`."),
     .traits = CT_FIXED_MEMBERS},
    {AGENT_ROW(CT_GLOBAL, "chat_room", NULL, global_chat_room,
               "Short for `sys.chat_room`, before `.` or `[`."),
     .form = CT_FORM_ROOT},
    {AGENT_ROW(CT_FUNCTION, "sys.chat_room.get_talks", "from='', to='', count=0", get_talks,
               "Records `{id, from_role, to_role, message, send_time}`, oldest first; `sender`, "
               "`receiver` and `time` read the same fields. An empty name matches anyone, and "
               "`count` keeps the newest.")},
};
DEFINE_TABLE(ct_talk_table, rows);
