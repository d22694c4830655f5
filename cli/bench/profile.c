/* Where a template's time goes, by source line: a timer samples the run's probe as it renders. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

#include "cli/bench/bench.h"

enum {
    MOST_HITS = 20000,
    MICROSECONDS_APART = 97,
    LINES_SHOWN = 10,
    CHARACTERS_SHOWN = 60
};

typedef struct Hit {
    const char *name;
    uint32_t line, count;
} Hit;

/* A signal handler can reach only what is static. */
static ct_probe probe;
static Hit *hits;
static volatile sig_atomic_t hit_count;

static void note_hit(int signal_number) {
    if (probe.name && hit_count < MOST_HITS)
        hits[hit_count++] = (Hit){probe.name, probe.line, 1};
}

static void set_timer(long microseconds) {
    setitimer(ITIMER_REAL, &(struct itimerval){{0, microseconds}, {0, microseconds}}, NULL);
}

static int by_place(const void *left, const void *right) {
    const Hit *first = left, *second = right;
    int order = strcmp(first->name, second->name);
    return order ? order : (first->line > second->line) - (first->line < second->line);
}

static int by_count(const void *left, const void *right) {
    return (int)((const Hit *)right)->count - (int)((const Hit *)left)->count;
}

/* Leaves one hit for each line, the commonest first, and gives how many. */
static size_t tally(size_t total) {
    size_t count = 0;
    qsort(hits, total, sizeof *hits, by_place);
    for (size_t i = 0; i < total; i++) {
        if (count > 0 && by_place(&hits[count - 1], &hits[i]) == 0)
            hits[count - 1].count++;
        else
            hits[count++] = hits[i];
    }
    qsort(hits, count, sizeof *hits, by_count);
    return count;
}

static ct_value start_of_line(ct_run *run, ct_value source, uint32_t line) {
    ct_text text = ct_type_of(source) == CT_STRING ? ct_text_of(source) : (ct_text){"", 0};
    size_t start = 0;
    for (;
         start < text.length && (line > 1 || text.bytes[start] == ' ' || text.bytes[start] == '\t');
         start++)
        line -= text.bytes[start] == '\n';
    size_t end = start;
    for (int left = CHARACTERS_SHOWN; end < text.length && text.bytes[end] != '\n' &&
                                      ((text.bytes[end] & 0xc0) == 0x80 || left-- > 0);)
        end++;
    return ct_borrow(text.bytes + start, end - start, false);
}

/* Leaves the sources of the last render's templates in the run. */
static bool collect_hits(Caller *caller) {
    ct_run *run = caller->run;
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = note_hit, .sa_flags = SA_RESTART}, NULL);
    ct_set_probe(run, &probe);
    set_timer(MICROSECONDS_APART);
    bool is_rendered = true;
    uint64_t number = 0;
    for (double end = cli_clock() + caller->subject->seconds; is_rendered && cli_clock() < end;
         probe.name = NULL)
        is_rendered = bench_call(caller, number++);
    set_timer(0);
    ct_set_probe(run, NULL);
    ct_set_spans(run, true);
    return is_rendered && bench_call(caller, 0);
}

static ct_value list_lines(ct_run *run, ct_value sources) {
    size_t total = (size_t)hit_count, count = tally(total);
    ct_value lines = ct_list(run);
    ct_append(run, lines, ct_format(run, "\nrender time by line, from %zu samples:\n", total));
    for (const Hit *hit = hits; hit < hits + count && hit < hits + LINES_SHOWN; hit++)
        ct_append(run, lines,
                  ct_format(run, "%5.1f%%  %s:%-4u %.*s\n", 100.0 * hit->count / (double)total,
                            hit->name, hit->line,
                            CT_STRING_ARGS(
                                start_of_line(run, ct_get(run, sources, hit->name), hit->line))));
    return ct_join(run, lines, "");
}

ct_value bench_profile(const Subject *subject) {
    ct_run *run = subject->cli->run;
    hits = ct_allocate(run, MOST_HITS * sizeof *hits);
    Caller caller = {subject, hits ? bench_new_run(subject) : NULL};
    if (!caller.run)
        return ct_bare(CT_FAILED);
    ct_value lines = ct_bare(CT_FAILED);
    if (collect_hits(&caller))
        lines = list_lines(run, ct_span_sources(caller.run));
    else
        bench_blame(subject, caller.run, 0);
    ct_run_free(caller.run);
    return lines;
}
