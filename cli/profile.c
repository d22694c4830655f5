/* Where a template's time goes, by source line: a timer samples the run's probe as it renders. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

#include "cli/cli.h"

enum {
    MOST_SAMPLES = 20000,
    MICROSECONDS_APART = 97,
    LINES_SHOWN = 10,
    CHARACTERS_SHOWN = 60
};

typedef struct Sample {
    const char *name;
    uint32_t line, count;
} Sample;

/* A signal handler can reach only what is static. */
static ct_probe probe;
static Sample *samples;
static volatile sig_atomic_t sample_count;

static void take_sample(int signal_number) {
    if (probe.name && sample_count < MOST_SAMPLES)
        samples[sample_count++] = (Sample){probe.name, probe.line, 1};
}

static void set_timer(long microseconds) {
    setitimer(ITIMER_REAL, &(struct itimerval){{0, microseconds}, {0, microseconds}}, NULL);
}

static int by_place(const void *left, const void *right) {
    const Sample *first = left, *second = right;
    int order = strcmp(first->name, second->name);
    return order ? order : (first->line > second->line) - (first->line < second->line);
}

static int by_count(const void *left, const void *right) {
    return (int)((const Sample *)right)->count - (int)((const Sample *)left)->count;
}

/* Leaves one sample for each line, the commonest first, and gives how many. */
static size_t tally(size_t total) {
    size_t count = 0;
    qsort(samples, total, sizeof *samples, by_place);
    for (size_t i = 0; i < total; i++) {
        if (count > 0 && by_place(&samples[count - 1], &samples[i]) == 0)
            samples[count - 1].count++;
        else
            samples[count++] = samples[i];
    }
    qsort(samples, count, sizeof *samples, by_count);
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

ct_value cli_profile(const Cli *cli, ct_value data, double seconds) {
    ct_run *run = cli->run;
    if (!(samples = ct_allocate(run, MOST_SAMPLES * sizeof *samples)))
        return ct_bare(CT_FAILED);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = take_sample, .sa_flags = SA_RESTART},
              NULL);
    ct_set_probe(run, &probe);
    set_timer(MICROSECONDS_APART);
    for (double end = cli_clock() + seconds;
         cli_clock() < end && ct_render(run, cli->compiled, data);)
        probe.name = NULL;
    set_timer(0);
    ct_set_probe(run, NULL);
    /* One more render, for the sources of the includes. */
    ct_set_spans(run, true);
    if (!ct_render(run, cli->compiled, data))
        return ct_bare(CT_FAILED);
    size_t total = (size_t)sample_count, count = tally(total);
    ct_value sources = ct_span_sources(run), lines = ct_list(run);
    ct_append(run, lines, ct_format(run, "\nrender time by line, from %zu samples:\n", total));
    for (const Sample *sample = samples; sample < samples + count && sample < samples + LINES_SHOWN;
         sample++)
        ct_append(run, lines,
                  ct_format(run, "%5.1f%%  %s:%-4u %.*s\n", 100.0 * sample->count / (double)total,
                            sample->name, sample->line,
                            TEXT_ARGS(start_of_line(run, ct_get(run, sources, sample->name),
                                                    sample->line))));
    return ct_join(run, lines, "");
}
