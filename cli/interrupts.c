/* Ctrl-C and its kin, while a run may have started a program.
 *
 * At any other time such a signal ends this program at once. During a run it first cancels the run,
 * which stops its programs and records the tools that ran, and is then raised again. */
#include <signal.h>

#include "cli/cli.h"

static const int signals[] = {SIGINT, SIGTERM, SIGHUP};

enum {
    SIGNAL_COUNT = sizeof signals / sizeof *signals,
    /* The second signal stops the wait for the store's lock, and this one ends the program. */
    MOST_CAUGHT = 3,
};

/* A signal handler can reach only what is static. */
static ct_run *running;
static struct sigaction earlier[SIGNAL_COUNT];
static volatile sig_atomic_t caught_signal, caught_count;

static void cancel_run(int number) {
    caught_signal = number;
    ct_cancel(running);
    if (++caught_count == MOST_CAUGHT)
        cli_pass_on_interrupt();
}

void cli_catch_interrupts(const Cli *cli) {
    struct sigaction action = {.sa_handler = cancel_run};
    running = cli->run;
    for (size_t i = 0; i < SIGNAL_COUNT; i++) {
        sigaction(signals[i], NULL, &earlier[i]);
        /* One that is ignored, as under nohup, stays so. */
        if (earlier[i].sa_handler != SIG_IGN)
            sigaction(signals[i], &action, NULL);
    }
}

void cli_pass_on_interrupt(void) {
    for (size_t i = 0; i < SIGNAL_COUNT; i++)
        sigaction(signals[i], &earlier[i], NULL);
    if (caught_signal)
        raise(caught_signal);
}
