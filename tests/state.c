/* The state through the C interface: in memory, in a host's own store, and in SQLite. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cantrip_host.h"
#include "cantrip_stores.h"
#include "check.h"

static ct_engine *engine;
static char folder[] = "/tmp/cantrip-state-XXXXXX", store_path[64];

static ct_value json(ct_run *run, const char *text) {
    return ct_parse_json(run, "test", text, strlen(text));
}

static bool json_is(ct_run *run, ct_value value, const char *expected) {
    return text_is(ct_text_of(ct_to_json(run, value)), expected);
}

static bool render(ct_run *run, const char *source) {
    ct_template *compiled = ct_compile(run, "test", source, strlen(source), NULL);
    bool rendered = compiled && ct_render(run, compiled, ct_undefined());
    ct_template_release(compiled);
    return rendered;
}

static bool renders(ct_run *run, const char *source, const char *expected) {
    if (render(run, source))
        return text_is(ct_output(run, CT_TEXT), expected);
    fputs(ct_last_error(run)->report, stderr);
    return false;
}

static ct_run *new_run(ct_store *store) {
    ct_run *run = ct_run_new(engine);
    *ct_run_setup(run) = (ct_setup){.store = store, .conversation = "one"};
    return run;
}

static ct_store *open_store(bool fresh) {
    if (fresh)
        unlink(store_path);
    ct_run *run = ct_run_new(engine);
    ct_store *store = ct_store_open(run, store_path);
    ct_run_free(run);
    if (!CHECK(store))
        exit(report());
    return store;
}

static ct_store *memory_store(ct_text saved) {
    ct_run *run = ct_run_new(engine);
    ct_store *store = ct_memory_store_new(run, saved);
    ct_run_free(run);
    if (!CHECK(store))
        exit(report());
    return store;
}

/* ---- A host's own store: one JSON text ---- */

static bool text_begin(ct_run *run, ct_transaction *transaction) {
    const char *text = transaction->store->data;
    transaction->state = json(run, text ? text : "{}");
    return !ct_failed(transaction->state);
}

static bool text_commit(ct_run *run, ct_transaction *transaction, const ct_delta *changes,
                        size_t count, ct_value after) {
    const char *text = ct_to_cstring(run, ct_to_json(run, after));
    if (!text)
        return false;
    free(transaction->store->data);
    transaction->store->data = strdup(text);
    return true;
}

static void text_end(ct_transaction *transaction) {
}

/* ---- The interface, for templates to call ---- */

static char journal[256];
static enum {
    FINISH,
    FAIL,
    DIE
} finishing;

static void note(const char *what, const char *name) {
    size_t used = strlen(journal);
    snprintf(journal + used, sizeof journal - used, "%s %s; ", what, name);
}

static bool journal_is(const char *expected) {
    bool same = text_is((ct_text){journal, strlen(journal)}, expected);
    journal[0] = '\0';
    return same;
}

static ct_value prepare(ct_run *run, void *name) {
    note("prepare", name);
    return strcmp(name, "bad") == 0 ? ct_fail(run, "no room") : ct_cstring(run, name);
}

static void discard(ct_run *run, void *name) {
    note("discard", name);
}

static ct_value finish(ct_run *run, const ct_value *args) {
    if (finishing == DIE)
        _exit(0);
    if (finishing == FAIL)
        return ct_fail(run, "the disk is away");
    note("finish", ct_to_cstring(run, args[0]));
    return ct_none();
}

static ct_value nothing_if(ct_run *run, bool succeeded) {
    return succeeded ? ct_borrow("", 0, true) : ct_bare(CT_FAILED);
}

static ct_value stage(ct_run *run, const ct_value *args) {
    static const ct_staging staging = {.finisher = "note", .prepare = prepare, .discard = discard};
    return nothing_if(run, ct_stage_work(run, &staging, (void *)ct_to_cstring(run, args[0])));
}

static ct_value change(ct_run *run, const ct_value *args) {
    ct_operation operation = *(const ct_operation *)ct_intrinsic_data(run);
    const char *path = ct_to_cstring(run, args[0]);
    return nothing_if(run, path && ct_change(run, operation, args[1], path, args[2]));
}

static ct_value state(ct_run *run, const ct_value *args) {
    return ct_state(run);
}

static ct_value talks(ct_run *run, const ct_value *args) {
    return ct_talks(run, args[0], args[1], 0);
}

static ct_value count(ct_run *run, const ct_value *args) {
    int64_t *calls = ct_slot(run, &engine, sizeof *calls);
    return calls ? ct_integer(++*calls) : ct_bare(CT_FAILED);
}

/* Another run commits while this one is in progress. */
static ct_value meanwhile(ct_run *run, const ct_value *args) {
    ct_run *other = ct_run_new(engine);
    *ct_run_setup(other) = *ct_run_setup(run);
    CHECK(render(other, ct_to_cstring(run, args[0])));
    ct_run_free(other);
    return nothing_if(run, true);
}

static ct_operation operations[] = {CT_SET, CT_APPEND, CT_APPEND_UNIQUE, CT_REMOVE};
static const ct_intrinsic rows[] = {
    {CT_FUNCTION, "put", "path, value, key?", change, .data = &operations[0]},
    {CT_FUNCTION, "add", "path, value, key?", change, .data = &operations[1]},
    {CT_FUNCTION, "add_new", "path, value, key?", change, .data = &operations[2]},
    {CT_FUNCTION, "drop", "path, value?, key?", change, .data = &operations[3]},
    {CT_GLOBAL, "state", "", state, .data = NULL},
    {CT_FUNCTION, "talks", "sender, receiver", talks, .data = NULL},
    {CT_FUNCTION, "stage", "name", stage, .data = NULL},
    {CT_FUNCTION, "count", "", count, .data = NULL},
    {CT_FUNCTION, "meanwhile", "source", meanwhile, .data = NULL},
    {CT_FINISHER, "note", "record", finish, .data = NULL},
};

/* ---- Tests ---- */

static void test_memory(void) {
    const char *before = "{\"task\":{\"l\":[1],\"n\":1}}";
    ct_run *run = new_run(NULL);
    ct_setup *setup = ct_run_setup(run);
    setup->state = json(run, before);
    CHECK(renders(run,
                  "{% set l = state.task.l %}{% do l.append(9), state.task.clear() %}"
                  "{{ add('task.l', 2) }}{{ l }}{{ state.task }}",
                  "[1,9]{\"l\":[1,2],\"n\":1}"));
    CHECK(json_is(run, ct_state_after(run), "{\"task\":{\"l\":[1,2],\"n\":1}}"));
    CHECK(json_is(run, setup->state, before));
    CHECK(renders(
        run, "{% set l = [] %}{{ put('task.l', l) }}{% do l.append(1) %}{{ state.task.l }}", "[]"));
    CHECK(renders(run,
                  "{{ add('task.l', 2) }}{% set old = state.task %}"
                  "{% for i in state.task.l %}{{ add('task.l', 'x' ~ i) }}{% endfor %}"
                  "{{ old.l }}{{ state.task.l }}",
                  "[1,2][1,2,\"x1\",\"x2\"]"));
    for (int i = 0; i < 2; i++)
        CHECK(renders(run, "{% for i in 'abc' %}{{ count() }}{% endfor %}", "123"));

    CHECK(!render(run, "{{ add('task.n', 2) }}"));
    CHECK(error_holds(run, "the state's task.n must be a list, not int"));
    CHECK(!render(run, "{{ put('task.n', 2) }}{{ put('nodes.a.outputs', 2) }}"));
    CHECK(error_holds(run, "the state's nodes.a.outputs must be a list, not int"));
    CHECK(json_is(run, ct_state_after(run), before));

    /* Neither the log nor the search for a duplicate grows with what is there. */
    ct_run_limits(run)->steps = 20000 * 400;
    CHECK(renders(run,
                  "{% for i in range(20000) %}{{ add_new('task.l', i // 2) }}"
                  "{{ put('space.*', state.task.l[-1], i ~ '') }}{% endfor %}"
                  "{{ state.task.l | length }} {{ state.space['19999'] }}",
                  "10000 9999"));
    ct_run_free(run);
}

/* `meanwhile` would wait for ever if the run held the lock. */
static void test_overlapping_runs(ct_store *store) {
    ct_run *run = new_run(store);
    CHECK(renders(run,
                  "{{ add('talks', {'message': 'a'}) }}{{ add('agents', {'name': 'a'}) }}"
                  "{{ add_new('space.l', 1) }}{{ meanwhile(\"{{ add('talks', {'message': 'b'}) }}"
                  "{{ add('agents', {'name': 'b'}) }}{{ add('space.l', 1) }}\") }}"
                  "{{ state.talks }}{{ state.agents }}",
                  "[{\"id\":\"1\",\"message\":\"a\"}][{\"id\":\"1\",\"name\":\"a\"}]"));
    CHECK(renders(run, "{{ state }}",
                  "{\"talks\":[{\"id\":\"1\",\"message\":\"b\"},{\"id\":\"2\",\"message\":\"a\"}],"
                  "\"agents\":[{\"id\":\"2\",\"name\":\"b\"},{\"id\":\"1\",\"name\":\"a\"}],"
                  "\"space\":{\"l\":[1]}}"));

    ct_run_setup(run)->run_id = "twice";
    CHECK(renders(run, "{{ meanwhile('first') }}{{ add('space.l', 2) }}{{ stage('a') }}", "first"));
    CHECK(journal_is("prepare a; discard a; "));
    ct_run_setup(run)->run_id = NULL;
    CHECK(renders(run, "{{ state.space.l }}", "[1]"));
    ct_run_free(run);
}

static void test_staging(ct_store *store) {
    ct_run *run = new_run(store);
    CHECK(render(run, "{{ stage('a') }}{{ stage('b') }}"));
    CHECK(journal_is("prepare a; prepare b; finish a; finish b; "));
    CHECK(!render(run, "{{ stage('a') }}{{ stage('b') }}{{ 1 // 0 }}"));
    CHECK(journal_is("discard b; discard a; "));
    CHECK(!render(run, "{{ put('plan', 1) }}{{ stage('a') }}{{ stage('bad') }}{{ stage('c') }}"));
    CHECK(journal_is("prepare a; prepare bad; discard c; discard bad; discard a; "));
    ct_run_setup(run)->dry_run = true;
    CHECK(render(run, "{{ put('plan', 1) }}{{ stage('a') }}") && journal_is("discard a; "));
    ct_run_setup(run)->dry_run = false;
    CHECK(renders(run, "{{ 'plan' in state }}", "False") && journal_is(""));

    finishing = FAIL;
    /* Once a store has the record, the run is committed, and says so with an event. */
    bool is_committed = render(run, "{{ stage('a') }}");
    CHECK(store ? is_committed && ct_length(run, ct_events(run)) == 1
                : !is_committed && error_holds(run, "the disk is away"));
    CHECK(render(run, "") && ct_length(run, ct_events(run)) == (store != NULL));
    finishing = FINISH;
    CHECK(render(run, "") && render(run, ""));
    CHECK(journal_is(store ? "prepare a; finish a; " : "prepare a; "));
    ct_run_free(run);
}

static void test_death_before_finishing(void) {
    unlink(store_path);
    if (fork() == 0) {
        finishing = DIE;
        render(new_run(open_store(false)), "{{ put('plan', 'kept') }}{{ stage('a') }}");
        _exit(1);
    }
    int status;
    CHECK(wait(&status) > 0 && status == 0);
    ct_store *store = open_store(false);
    ct_run *run = new_run(store);
    CHECK(renders(run, "{{ state.plan }}", "kept") && journal_is("finish a; "));
    CHECK(render(run, "") && journal_is(""));
    ct_run_free(run);
    ct_store_close(store);
}

static void *talk_often(void *store) {
    ct_run *run = new_run(store);
    for (int i = 0; i < 10; i++)
        render(run, "{{ add('talks', {}) }}{{ put('space.count', (space.count or 0) + 1) }}");
    ct_run_free(run);
    return NULL;
}

static void test_threads(ct_store *store) {
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, talk_often, store);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    ct_run *run = new_run(store);
    CHECK(renders(run, "{{ state.talks.id | map('int') | list == range(1, 41) | list }}", "True"));
    CHECK(renders(run, "{{ state.space.count }}", "40"));
    ct_run_free(run);
}

static void write_random_changes(char *source, uint64_t *seed) {
    static const char *const verbs[] = {"put", "put", "add", "add_new", "drop"};
    static const char *const paths[] = {
        "task",   "task.a",      "task.b",         "task.a.b",         "task.b.*", "task.b.*.c",
        "nodes",  "nodes.n",     "nodes.n.vars.v", "nodes.n.outputs",  "talks",    "talks",
        "system", "project.p.q", "documents",      "files.f.versions", "extra",    "extra.*",
    };
    static const char *const values[] = {
        "1",
        "1.0",
        "none",
        "'\\x00'",
        "[]",
        "{}",
        "{'b': [2], 'a': {}}",
        "[{}, {'c': 3}]",
        "{'from_role': 'a', 'to_role': 'b'}",
        "[{'from_role': 'a'}]",
        "{'id': 2, 'title': 'x'}",
    };
    for (uint32_t left = random_below(seed, 4); left-- > 0;) {
        source += sprintf(source, "{{ %s(", verbs[random_below(seed, 5)]);
        source +=
            sprintf(source, "'%s', ", paths[random_below(seed, sizeof paths / sizeof *paths)]);
        source += sprintf(source, "%s, -1) }}", values[random_below(seed, 11)]);
    }
    stpcpy(source, "{{ state }}{{ talks('a', '') }}{{ talks('a', 'b') }}");
}

/* A store and a draft that is never stored are two ways to do the same. */
static void test_store_agrees_with_draft(ct_store *store) {
    ct_run *stored = new_run(store), *memory = new_run(NULL);
    uint64_t seed = 1;
    int committed = 0;
    for (int round = 0; round < 1500; round++) {
        char source[1024];
        write_random_changes(source, &seed);
        bool rendered = render(memory, source);
        committed += rendered;
        if (!CHECK(render(stored, source) == rendered &&
                   text_is(ct_output(stored, CT_TEXT), ct_output(memory, CT_TEXT).bytes))) {
            fprintf(stderr, "%s\n%s", source, ct_last_error(stored)->report);
            break;
        }
        ct_run_setup(memory)->state = ct_state_after(memory);
    }
    CHECK(committed > 500);
    ct_run_free(stored);
    ct_run_free(memory);
}

/* Without the order of keys, since one that is restored comes last. */
static const char conversations_part[] =
    "{{ [state.task, state.nodes, state.talks, state.files, state.extra] | map('default', 0) | list"
    " | pprint }}{{ talks('a', '') | pprint }}{{ talks('a', 'b') | pprint }}";

static void test_undoing_any_changes(ct_store *store) {
    ct_run *writer = new_run(store), *reader = new_run(store);
    uint64_t seed = 2;
    int undone = 0;
    ct_run_setup(writer)->input = "Hi";
    for (int round = 0; round < 600; round++) {
        char source[1024];
        write_random_changes(source, &seed);
        CHECK(render(reader, conversations_part));
        char *before = strdup(ct_output(reader, CT_TEXT).bytes);
        bool is_same = true;
        if (render(writer, source) && round % 2) {
            undone += ct_undo(reader, true);
            is_same = renders(reader, conversations_part, before);
        }
        free(before);
        if (!CHECK(is_same)) {
            fprintf(stderr, "%s\n", source);
            break;
        }
    }
    CHECK(undone > 100);
    ct_run_free(writer);
    ct_run_free(reader);
}

static void test_searching_again(ct_store *store) {
    const char *search = "{{ sys.search_documents('parcel').id }}";
    ct_run *run = new_run(store);
    CHECK(render(run, "{{ add('documents', {'content': 'a parcel'}) }}"));
    CHECK(renders(run, search, "[\"1\"]"));
    CHECK(render(run, "{{ add('documents', {'content': 'parcel'}) }}"));
    CHECK(renders(run, search, "[\"2\",\"1\"]"));
    CHECK(render(run, "{{ add('documents', {'id': '1', 'content': 'a letter'}) }}"));
    CHECK(renders(run, search, "[\"2\"]"));
    ct_run_free(run);
}

/* Neither copy sees the other's later changes, and both keep the run ids and the journal. */
static void test_copying_a_memory_store(void) {
    ct_store *store = memory_store((ct_text){0});
    ct_run *run = new_run(store);
    ct_run_setup(run)->input = "Hi";
    ct_run_setup(run)->run_id = "once";
    CHECK(render(run, "{{ add('talks', {'from_role': 'a', 'n': 10 ** 18}) }}first"));
    ct_store *copies[] = {ct_memory_store_after(run),
                          memory_store(ct_text_of(ct_memory_store_save(run, store)))};
    *ct_run_setup(run) = (ct_setup){.store = store};
    CHECK(render(run, "{{ put('talks', []) }}"));
    ct_memory_store_free(store);
    for (int i = 0; i < 2; i++) {
        *ct_run_setup(run) = (ct_setup){.store = copies[i], .run_id = "once"};
        CHECK(renders(run, "second", "first"));
        ct_run_setup(run)->run_id = NULL;
        CHECK(renders(run, "{{ talks('a', '')[0].n }}", "1000000000000000000"));
        CHECK(ct_undo(run, true) && renders(run, "{{ state }}", "{}"));
        ct_memory_store_free(copies[i]);
    }
    CHECK(!ct_memory_store_new(run, (ct_text){"[]", 2}) && error_holds(run, "must be a mapping"));
    ct_run_free(run);
}

/* The limits can stop a run at any point, in its commit too. */
static void test_stopping_anywhere(bool by_memory) {
    ct_store *store = open_store(true);
    ct_run *reader = new_run(store);
    bool rendered = false;
    for (uint64_t budget = 0; !rendered && budget < 100000; budget += 8) {
        ct_run *run = new_run(store);
        ct_run_setup(run)->run_id = "once";
        *(by_memory ? &ct_run_limits(run)->memory : &ct_run_limits(run)->steps) = budget;
        const char *source = "{{ add('talks', {}) }}{{ add('documents', {'content': 'x'}) }}";
        ct_template *compiled = ct_compile(reader, "test", source, strlen(source), NULL);
        /* The limit on memory is felt only past the first block, so that is used up. */
        ct_allocate(run, 32 << 10);
        rendered = ct_render(run, compiled, ct_undefined());
        CHECK(rendered || ct_last_error(run)->kind == CT_ERROR_LIMIT);
        CHECK(renders(reader, "{{ state | length }} {{ sys.search_documents('x') | length }}",
                      rendered ? "2 1" : "0 0"));
        ct_template_release(compiled);
        ct_run_free(run);
    }
    CHECK(rendered);
    ct_run_free(reader);
    ct_store_close(store);
}

static void on_empty_stores(void (*test)(ct_store *store)) {
    ct_store *file = open_store(true), *memory = memory_store((ct_text){0});
    test(file);
    test(memory);
    ct_store_close(file);
    ct_memory_store_free(memory);
}

int main(void) {
    engine = ct_engine_new(NULL);
    CHECK(ct_host_define(engine) && ct_define(engine, rows, sizeof rows / sizeof *rows));
    snprintf(store_path, sizeof store_path, "%s/store.db", mkdtemp(folder));
    test_memory();
    test_staging(NULL);

    ct_store own = {.begin = text_begin, .commit = text_commit, .end = text_end};
    ct_store *stores[] = {&own, open_store(true), memory_store((ct_text){0})};
    for (int i = 0; i < 3; i++) {
        test_overlapping_runs(stores[i]);
        test_staging(stores[i]);
    }
    free(own.data);
    ct_store_close(stores[1]);
    ct_memory_store_free(stores[2]);

    test_death_before_finishing();
    on_empty_stores(test_threads);
    on_empty_stores(test_store_agrees_with_draft);
    on_empty_stores(test_undoing_any_changes);
    on_empty_stores(test_searching_again);
    test_copying_a_memory_store();
    test_stopping_anywhere(false);
    test_stopping_anywhere(true);
    ct_engine_free(engine);
    CHECK(unlink(store_path) == 0 && rmdir(folder) == 0);
    return report();
}
