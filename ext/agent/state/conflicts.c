#include "ext/agent/state/conflicts.h"

#include "ext/agent/state/state.h"
#include "runtime/hash.h"

/* The levels of `nodes.NODE.vars.NAME`, and of `task.NAME` and its like. */
enum {
    AMONG_NODES = 3,
    IN_A_NODE = 2,
    AMONG_VARIABLES = 1,
};

static uint64_t add_key(uint64_t path, ct_value key) {
    return hash_bytes(key.as.bytes, size_of(key), path);
}

Trail ct_start_trail(ct_value key) {
    if (string_is(key, "nodes"))
        return (Trail){add_key(0, key), AMONG_NODES};
    if (string_is(key, "task") || string_is(key, "space") || string_is(key, "project") ||
        string_is(key, "system"))
        return (Trail){add_key(0, key), AMONG_VARIABLES};
    return (Trail){0};
}

static bool leads_on(Trail trail, ct_value key) {
    return trail.levels > 0 && is_string(key) &&
           (trail.levels != IN_A_NODE || string_is(key, "vars"));
}

static bool was_read(ct_run *run, uint64_t path) {
    ct_value read = agent_of(run)->effects->read_paths;
    return !is_undefined(read) && ct_map_find(run, read.as.map, ct_integer((int64_t)path));
}

/* An action reads the newest state again at the commit, so what it reads cannot be out of date. */
static void note_read(ct_run *run, uint64_t path) {
    Effects *effects = agent_of(run)->effects;
    if (run->active && !effects->is_in_action && !was_read(run, path))
        ct_remember(run, &effects->read_paths, ct_integer((int64_t)path), ct_none());
}

Trail ct_follow_trail(ct_run *run, Trail trail, ct_value key) {
    if (!leads_on(trail, key))
        return (Trail){0};
    Trail further = {add_key(trail.path, key), trail.levels - 1};
    if (holds_variables(trail))
        note_read(run, further.path);
    return further;
}

void ct_note_all_read(ct_run *run, Trail trail) {
    if (trail.levels > 0)
        note_read(run, trail.path);
}

size_t ct_find_read_variable(ct_run *run, ct_items path) {
    if (is_undefined(agent_of(run)->effects->read_paths))
        return 0;
    Trail trail = ct_start_trail(path.values[0]);
    bool is_read = trail.levels > 0 && was_read(run, trail.path);
    size_t length = 1;
    for (; trail.levels > 0; length++) {
        if (length == path.count || !leads_on(trail, path.values[length]))
            return 0;
        trail = (Trail){add_key(trail.path, path.values[length]), trail.levels - 1};
        is_read = is_read || was_read(run, trail.path);
    }
    return is_read ? length : 0;
}

void ct_mark_unrepeatable(ct_run *run) {
    if (run->active && agent_of(run)->effects)
        agent_of(run)->effects->is_unrepeatable = true;
}
