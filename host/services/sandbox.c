#include "host/services/sandbox.h"

#include <errno.h>
#include <inttypes.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>

#include "host/intrinsics.h"
#include "host/process.h"
#include "host/services/guests.h"

#if defined(__x86_64__)
#define ARCHITECTURE AUDIT_ARCH_X86_64
#elif defined(__aarch64__)
#define ARCHITECTURE AUDIT_ARCH_AARCH64
#elif defined(__riscv)
#define ARCHITECTURE AUDIT_ARCH_RISCV64
#else
#define ARCHITECTURE 0 /* which no call has, so nothing starts */
#endif

enum {
    OUT_OF_MEMORY = 250, /* the exit status by which a guest says so */
    MOST_WORDS = 96,
    FOREIGN_CALLS = 0x40000000, /* x32's numbers start here */
};

/* Tracing could turn the sandbox's first process against its own end; the next four hold memory
 * that no limit counts; the rest reach the host's keys, or parts of the kernel that no guest needs.
 */
static const uint32_t refused_calls[] = {
    SYS_ptrace, SYS_process_vm_writev, SYS_shmget,  SYS_msgget,
    SYS_semget, SYS_io_uring_setup,    SYS_add_key, SYS_request_key,
    SYS_keyctl, SYS_userfaultfd,       SYS_bpf,     SYS_perf_event_open,
};

typedef struct Filter {
    struct sock_filter steps[2 * COUNT_OF(refused_calls) + 9];
    size_t count;
} Filter;

typedef struct Terms {
    const char *title, *script;
    const char *walls;     /* more of bubblewrap's options, with spaces between */
    const char *limits;    /* prlimit's; the last takes the bytes of memory for each process */
    unsigned memory_share; /* those are the run's limit, divided by this */
    bool shares_memory;
} Terms;

/* The process has a session of its own already. bubblewrap's --new-session would take the sandbox
 * out of the group that is killed. */
static const char common_walls[] =
    "bwrap --unshare-all --unshare-user --die-with-parent --clearenv --cap-drop ALL --seccomp 3 "
    "--hostname sandbox --setenv PATH /usr/bin --setenv HOME /tmp --setenv LANG C.UTF-8 "
    "--ro-bind /usr /usr --symlink usr/lib /lib --symlink usr/lib64 /lib64 --symlink usr/bin /bin "
    "--ro-bind-try /etc/alternatives /etc/alternatives --dev /dev --remount-ro /dev "
    "--size 1048576 --tmpfs /dev/shm";

static const Terms terms_of[] = {
    [GUEST_CODE] = {"the code", run_code_py,
                    "--disable-userns --setenv OPENBLAS_NUM_THREADS 1 --setenv MALLOC_ARENA_MAX 1 "
                    "--size 16777216",
                    "--nproc=16 --nofile=64 --as=", 4, false},
    /* Chromium makes namespaces for a sandbox of its own, and reserves far more than it uses. */
    [GUEST_BROWSER] = {"the browser", draw_page_py,
                       "--proc /proc --ro-bind-try /etc/fonts /etc/fonts "
                       "--ro-bind-try /var/cache/fontconfig /var/cache/fontconfig "
                       "--ro-bind-try /etc/chromium.d /etc/chromium.d --size 268435456",
                       "--nproc=512 --data=", 1, true},
};

static void add_step(Filter *filter, uint16_t code, uint8_t skipped, uint32_t operand) {
    filter->steps[filter->count++] =
        (struct sock_filter){.code = code, .jf = skipped, .k = operand};
}

static void refuse_if(Filter *filter, uint16_t comparison, uint32_t call) {
    add_step(filter, BPF_JMP | comparison, 1, call);
    add_step(filter, BPF_RET, 0, SECCOMP_RET_ERRNO | EPERM);
}

static ct_text make_filter(Filter *filter, const Terms *terms) {
    add_step(filter, BPF_LD | BPF_ABS, 0, offsetof(struct seccomp_data, arch));
    filter->steps[filter->count++] =
        (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ, ARCHITECTURE, 1, 0);
    add_step(filter, BPF_RET, 0, SECCOMP_RET_KILL_PROCESS);
    add_step(filter, BPF_LD | BPF_ABS, 0, offsetof(struct seccomp_data, nr));
    refuse_if(filter, BPF_JGE, FOREIGN_CALLS);
    for (size_t i = 0; i < COUNT_OF(refused_calls); i++)
        refuse_if(filter, BPF_JEQ, refused_calls[i]);
    if (!terms->shares_memory)
        refuse_if(filter, BPF_JEQ, SYS_memfd_create);
    add_step(filter, BPF_RET, 0, SECCOMP_RET_ALLOW);
    return (ct_text){(const char *)filter->steps, filter->count * sizeof filter->steps[0]};
}

static bool starts_with(ct_text text, const char *prefix) {
    return text.length >= strlen(prefix) && memcmp(text.bytes, prefix, strlen(prefix)) == 0;
}

static void explain(ct_run *run, const ct_process *process, const ct_outcome *outcome,
                    uint64_t memory) {
    if (outcome->status == OUT_OF_MEMORY)
        ct_fail_as(run, CT_ERROR_LIMIT,
                   "%s needs more than its %" PRIu64 " bytes of memory; --max-memory raises that",
                   process->title, memory);
    else if (starts_with(outcome->errors, "bwrap: ") || starts_with(outcome->errors, "prlimit: "))
        ct_fail(run,
                "the sandbox did not start, so nothing was run (%.*s); it needs bubblewrap 0.8 or "
                "later, user namespaces and /usr/bin/python3",
                (int)outcome->errors.length - 1, outcome->errors.bytes);
    else
        ct_fail_process(run, process, outcome);
}

ct_text ct_run_sandboxed(ct_run *run, Guest guest, ct_text input) {
    const Terms *terms = &terms_of[guest];
    uint64_t memory = ct_run_limits(run)->memory / terms->memory_share;
    char line[1024], *rest = line;
    snprintf(line, sizeof line,
             "%s %s --tmpfs /tmp --remount-ro / --chdir /tmp -- "
             "/usr/bin/prlimit --core=0 %s%" PRIu64 " /usr/bin/python3 -I -X utf8 -c",
             common_walls, terms->walls, terms->limits, memory);
    const char *words[MOST_WORDS] = {NULL}, **word = words;
    while (rest)
        *word++ = strsep(&rest, " ");
    *word = terms->script;

    Filter filter = {.count = 0};
    ct_process process = {.words = words,
                          .environment = (const char *[]){NULL},
                          .title = terms->title,
                          .package = "bubblewrap",
                          .input = input,
                          .attachment = make_filter(&filter, terms),
                          .unprivileged = true};
    ct_outcome outcome;
    if (!ct_run_process(run, &process, &outcome))
        return (ct_text){0};
    if (outcome.status == 0)
        return outcome.output;
    explain(run, &process, &outcome, memory);
    return (ct_text){0};
}
