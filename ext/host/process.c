#include "ext/host/process.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "ext/host/system.h"

enum {
    NOBODY = 65534,
    ERRORS_KEPT = 1024,
    CANCEL_CHECK_MILLISECONDS = 50,
    WATCH_MILLISECONDS = 10,
    /* How long the killed get to close their pipes, which shows that they are gone. */
    GRACE_MILLISECONDS = 500,
};

/* The child's descriptors. Into the last, which closes when the program starts, it writes the errno
 * that kept it from starting. */
enum {
    INPUT,
    OUTPUT,
    ERRORS,
    ATTACHMENT,
    REFUSAL,
    CHANNELS
};

typedef struct Child {
    ct_run *run;
    const ct_process *process;
    pid_t id;
    int theirs[CHANNELS], ours[CHANNELS]; /* -1 for none */
    int exited;                           /* readable once it has */
    ct_buffer output;
    char errors[2 * ERRORS_KEPT];
    size_t errors_size;
} Child;

int64_t ct_milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

int64_t ct_deadline(ct_run *run) {
    uint64_t seconds = ct_run_limits(run)->seconds;
    return ct_milliseconds() + (int64_t)(seconds < INT32_MAX ? seconds : INT32_MAX) * 1000;
}

ct_value ct_fail_late(ct_run *run, const char *title) {
    char what[256];
    snprintf(what, sizeof what, "the time that %s takes, in seconds, passes", title);
    return ct_fail_limit(run, what, ct_run_limits(run)->seconds, "seconds");
}

bool ct_collect(ct_run *run, ct_buffer *buffer, ct_text piece, const char *title) {
    size_t size = buffer->size + piece.length;
    if (size > ct_run_limits(run)->file) {
        char what[256];
        snprintf(what, sizeof what, "the output of %s, in bytes, passes", title);
        return !ct_failed(ct_fail_limit(run, what, ct_run_limits(run)->file, "file"));
    }
    if (size >= buffer->capacity) {
        char *grown = ct_allocate(run, 2 * size + 1);
        if (!grown)
            return false;
        buffer->bytes = buffer->size ? memcpy(grown, buffer->bytes, buffer->size) : grown;
        buffer->capacity = 2 * size + 1;
    }
    *(char *)mempcpy(buffer->bytes + buffer->size, piece.bytes, piece.length) = '\0';
    buffer->size = size;
    return true;
}

/* ---- Starting ---- */

static void shut(int *descriptor) {
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

/* A file and not a pipe, so that a program which reads none of it can neither block nor signal us.
 */
static bool open_text(Child *child, int channel, ct_text text) {
    int file = child->theirs[channel] = ct_kernel_nameless_file();
    return file >= 0 && ct_write_all(file, text) && lseek(file, 0, SEEK_SET) == 0;
}

static bool open_pipe(Child *child, int channel) {
    int ends[2];
    if (!ct_kernel_pipe(ends))
        return false;
    child->ours[channel] = ends[0];
    child->theirs[channel] = ends[1];
    return true;
}

static void close_on_exec_from(int first) {
    for (int end = ct_kernel_close_range(first) ? first : getdtablesize(); first < end; first++)
        fcntl(first, F_SETFD, FD_CLOEXEC);
}

/* All are moved out of the way first, since any of them may have another's number. */
static bool place_descriptors(int *descriptors, bool attached) {
    for (int i = 0; i < CHANNELS; i++)
        if ((descriptors[i] = fcntl(descriptors[i], F_DUPFD, CHANNELS)) < 0)
            return false;
    for (int i = 0; i < REFUSAL; i++)
        if (dup2(descriptors[i], i) < 0)
            return false;
    close_on_exec_from(attached ? REFUSAL : ATTACHMENT);
    return true;
}

static bool become_nobody(void) {
    return setgroups(0, NULL) == 0 && setgid(NOBODY) == 0 && setuid(NOBODY) == 0;
}

/* This runs after a fork in what may have threads, so it only makes system calls. */
_Noreturn static void become_program(Child *child, pid_t parent) {
    const ct_process *process = child->process;
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    if (setsid() >= 0 && place_descriptors(child->theirs, process->attachment.bytes) &&
        (!process->unprivileged || geteuid() != 0 || become_nobody()))
        ct_kernel_execute(process->words, process->environment, parent);
    int reason = errno;
    ct_write_all(child->theirs[REFUSAL], (ct_text){(const char *)&reason, sizeof reason});
    _exit(127);
}

/* False leaves the reason in errno. */
static bool start(Child *child) {
    pid_t parent = getpid();
    if (!open_text(child, INPUT, child->process->input) ||
        !open_text(child, ATTACHMENT, child->process->attachment) || !open_pipe(child, OUTPUT) ||
        !open_pipe(child, ERRORS) || !open_pipe(child, REFUSAL) || (child->id = fork()) < 0)
        return false;
    if (child->id == 0)
        become_program(child, parent);
    for (int i = 0; i < CHANNELS; i++)
        shut(&child->theirs[i]);
    int reason;
    if (UNINTERRUPTED(read(child->ours[REFUSAL], &reason, sizeof reason)) > 0) {
        errno = reason;
        return false;
    }
    return (child->exited = ct_kernel_watch_exit(child->id)) >= 0;
}

/* ---- Waiting ---- */

static void read_output(Child *child) {
    char piece[1 << 15];
    ssize_t got = UNINTERRUPTED(read(child->ours[OUTPUT], piece, sizeof piece));
    if (got <= 0)
        shut(&child->ours[OUTPUT]);
    else if (!ct_has_failed(child->run))
        ct_collect(child->run, &child->output, (ct_text){piece, (size_t)got},
                   child->process->title);
}

static void read_errors(Child *child) {
    ssize_t got =
        UNINTERRUPTED(read(child->ours[ERRORS], child->errors + child->errors_size, ERRORS_KEPT));
    if (got <= 0) {
        shut(&child->ours[ERRORS]);
    } else if ((child->errors_size += (size_t)got) > ERRORS_KEPT) {
        memmove(child->errors, child->errors + child->errors_size - ERRORS_KEPT, ERRORS_KEPT);
        child->errors_size = ERRORS_KEPT;
    }
}

/* Waits a moment, and takes what has arrived. It gives whether the program has exited. */
static bool attend(Child *child) {
    struct pollfd events[] = {{.fd = child->ours[OUTPUT], .events = POLLIN},
                              {.fd = child->ours[ERRORS], .events = POLLIN},
                              {.fd = child->exited, .events = POLLIN}};
    poll(events, 3, child->process->watch ? WATCH_MILLISECONDS : CANCEL_CHECK_MILLISECONDS);
    if (events[0].revents)
        read_output(child);
    if (events[1].revents)
        read_errors(child);
    return events[2].revents;
}

static void await_exit(Child *child) {
    int64_t deadline = ct_deadline(child->run);
    while (!attend(child) && ct_may_continue(child->run)) {
        if (ct_milliseconds() >= deadline)
            ct_fail_late(child->run, child->process->title);
        else if (child->process->watch)
            child->process->watch(child->run, child->process, child->id);
    }
}

/* The child is reaped last, so that no other process can have taken its group's number. */
static int finish(Child *child) {
    kill(-child->id, SIGKILL);
    shut(&child->exited);
    int64_t end = ct_milliseconds() + GRACE_MILLISECONDS;
    while ((child->ours[OUTPUT] >= 0 || child->ours[ERRORS] >= 0) && ct_milliseconds() < end)
        attend(child);
    int status = 0;
    UNINTERRUPTED(waitpid(child->id, &status, 0));
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

bool ct_run_process(ct_run *run, const ct_process *process, ct_outcome *outcome) {
    Child child = {.run = run, .process = process, .exited = -1};
    for (int i = 0; i < CHANNELS; i++)
        child.theirs[i] = child.ours[i] = -1;
    if (!ct_collect(run, &child.output, (ct_text){"", 0}, process->title) || ct_has_failed(run))
        return false;
    if (start(&child))
        await_exit(&child);
    /* The search gives EACCES if some folder on the PATH is closed to the program's user. */
    else if (process->package && (errno == ENOENT || errno == EACCES))
        ct_fail(run, "the program %s was not found; install the package %s", process->words[0],
                process->package);
    else
        ct_fail_system(run, "start", process->title);
    int status = child.id > 0 ? finish(&child) : 0;
    for (int i = 0; i < CHANNELS; i++) {
        shut(&child.theirs[i]);
        shut(&child.ours[i]);
    }
    ct_value errors = ct_mended_string(run, child.errors, child.errors_size);
    *outcome = (ct_outcome){status, {child.output.bytes, child.output.size}, ct_text_of(errors)};
    return !ct_has_failed(run);
}

ct_value ct_fail_process(ct_run *run, const ct_process *process, const ct_outcome *outcome) {
    ct_text words = outcome->errors;
    const char *cause = outcome->status > 128 && outcome->status <= 128 + SIGSYS
                            ? strsignal(outcome->status - 128)
                            : NULL;
    if (!words.length && cause)
        words = (ct_text){cause, strlen(cause)};
    while (words.length && (unsigned char)words.bytes[words.length - 1] <= ' ')
        words.length--;
    return ct_fail(run, "%s failed with status %d%s%.*s", process->title, outcome->status,
                   words.length ? ": " : "", (int)words.length, words.bytes);
}
