#include "ext/host/services/sandbox.h"

#include <errno.h>
#include <inttypes.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "ext/host/intrinsics.h"
#include "ext/host/process.h"
#include "ext/host/services/guests.h"

#if defined(__x86_64__)
#define ARCHITECTURE AUDIT_ARCH_X86_64
#elif defined(__aarch64__)
#define ARCHITECTURE AUDIT_ARCH_AARCH64
#elif defined(__riscv)
#define ARCHITECTURE AUDIT_ARCH_RISCV64
#else
#define ARCHITECTURE 0 /* no system call matches this, so the filter lets nothing run */
#endif

enum {
    OUT_OF_MEMORY = 250, /* the exit status by which a guest says so */
    MOST_WORDS = 96,
    MOST_FILES = 10000,
    FOREIGN_CALLS = 0x40000000, /* x32's numbers start here */
};

/* With the first two, a guest could take over the sandbox's first process and outlive the run. The
 * next four hold memory that no limit counts. The rest reach the host's keys, or parts of the
 * kernel that no guest needs. */
static const uint32_t refused_calls[] = {
    SYS_ptrace, SYS_process_vm_writev, SYS_shmget,  SYS_msgget,
    SYS_semget, SYS_io_uring_setup,    SYS_add_key, SYS_request_key,
    SYS_keyctl, SYS_userfaultfd,       SYS_bpf,     SYS_perf_event_open,
};

typedef struct Filter {
    struct sock_filter instructions[2 * COUNT_OF(refused_calls) + 9];
    size_t count;
} Filter;

/* How one kind of guest is run. Options and commands have spaces between their words. */
typedef struct Profile {
    const char *title;
    const char *command;
    const char *script;    /* one more argument for the command, or NULL */
    const char *options;   /* bubblewrap's; the last is the size of /tmp */
    const char *limits;    /* prlimit's; the last takes the bytes of memory for each process */
    unsigned memory_share; /* those are the run's limit, divided by this */
    bool shares_memory;    /* it may call memfd_create */
} Profile;

#define PYTHON "/usr/bin/python3 -I -X utf8 -c"
#define RSVG_CONVERT "/usr/bin/rsvg-convert"
#define FONT_OPTIONS                                                           \
    "--ro-bind-try /etc/fonts /etc/fonts --ro-bind-try /var/cache/fontconfig " \
    "/var/cache/fontconfig "

/* The process has a session of its own already. bubblewrap's --new-session would take the sandbox
 * out of the group that is killed. */
static const char common_options[] =
    "bwrap --unshare-all --unshare-user --die-with-parent --clearenv --cap-drop ALL --seccomp 3 "
    "--hostname sandbox --setenv PATH /usr/bin --setenv HOME /tmp --setenv LANG C.UTF-8 "
    "--ro-bind /usr /usr --symlink usr/lib /lib --symlink usr/lib64 /lib64 --symlink usr/bin /bin "
    "--ro-bind-try /etc/alternatives /etc/alternatives --dev /dev --remount-ro /dev "
    "--size 1048576 --tmpfs /dev/shm";

static const Profile profiles[] = {
    [GUEST_CODE] = {"the code", PYTHON, run_code_py,
                    "--disable-userns --setenv OPENBLAS_NUM_THREADS 1 --setenv MALLOC_ARENA_MAX 1 "
                    "--size 16777216",
                    "--nproc=16 --nofile=64 --as=", 4, false},
    /* Chromium makes namespaces for a sandbox of its own, and reserves far more than it uses. */
    [GUEST_BROWSER] = {"the browser", PYTHON, draw_page_py,
                       FONT_OPTIONS "--proc /proc --ro-bind-try /etc/chromium.d /etc/chromium.d "
                                    "--size 268435456",
                       "--nproc=512 --data=", 1, true},
};

static const Profile svg_profile = {
    .command =
        RSVG_CONVERT " --width=1920 --height=1920 --keep-aspect-ratio --background-color=white",
    .options = FONT_OPTIONS "--disable-userns --setenv RAYON_NUM_THREADS 2 --size 16777216",
    .limits = "--nproc=16 --nofile=256 --data=",
    .memory_share = 1,
};

static void add_instruction(Filter *filter, uint16_t code, uint8_t skipped, uint32_t operand) {
    filter->instructions[filter->count++] =
        (struct sock_filter){.code = code, .jf = skipped, .k = operand};
}

static void refuse_if(Filter *filter, uint16_t comparison, uint32_t call) {
    add_instruction(filter, BPF_JMP | comparison, 1, call);
    add_instruction(filter, BPF_RET, 0, SECCOMP_RET_ERRNO | EPERM);
}

static ct_text make_filter(Filter *filter, const Profile *profile) {
    add_instruction(filter, BPF_LD | BPF_ABS, 0, offsetof(struct seccomp_data, arch));
    filter->instructions[filter->count++] =
        (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ, ARCHITECTURE, 1, 0);
    add_instruction(filter, BPF_RET, 0, SECCOMP_RET_KILL_PROCESS);
    add_instruction(filter, BPF_LD | BPF_ABS, 0, offsetof(struct seccomp_data, nr));
    refuse_if(filter, BPF_JGE, FOREIGN_CALLS);
    for (size_t i = 0; i < COUNT_OF(refused_calls); i++)
        refuse_if(filter, BPF_JEQ, refused_calls[i]);
    if (!profile->shares_memory)
        refuse_if(filter, BPF_JEQ, SYS_memfd_create);
    add_instruction(filter, BPF_RET, 0, SECCOMP_RET_ALLOW);
    return (ct_text){(const char *)filter->instructions,
                     filter->count * sizeof filter->instructions[0]};
}

static void report_failure(ct_run *run, const ct_process *process, const ct_outcome *outcome,
                           uint64_t memory) {
    if (outcome->status == OUT_OF_MEMORY)
        ct_fail_setting(run, CT_ERROR_LIMIT, "limits.memory",
                        "%s needs more than its %" PRIu64 " bytes of memory; {setting} raises that",
                        process->title, memory);
    else if (ct_text_starts_with(outcome->errors, "bwrap: ") ||
             ct_text_starts_with(outcome->errors, "prlimit: "))
        ct_fail(run,
                "the sandbox did not start, so nothing was run (%.*s); it needs bubblewrap 0.8 or "
                "later, user namespaces and, for code and pictures, /usr/bin/python3",
                (int)outcome->errors.length - 1, outcome->errors.bytes);
    else
        ct_fail_process(run, process, outcome);
}

/* The sandbox's first process, which is bubblewrap's only child; 0 if there is none yet. */
static long first_process(pid_t bubblewrap) {
    char path[64], children[32] = "";
    snprintf(path, sizeof path, "/proc/%d/task/%d/children", bubblewrap, bubblewrap);
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    long child = fgets(children, sizeof children, file) ? strtol(children, NULL, 10) : 0;
    fclose(file);
    return child;
}

static uint64_t count_files(long process, const char *folder) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%ld/root%s", process, folder);
    struct stat theirs, ours;
    struct statvfs usage;
    /* Until the sandbox is set up, the path leads to the host's own folder. */
    if (stat(path, &theirs) != 0 || (stat(folder, &ours) == 0 && ours.st_dev == theirs.st_dev) ||
        statvfs(path, &usage) != 0)
        return 0;
    return usage.f_files - usage.f_ffree;
}

/* An empty file takes no room in /tmp, but it does take the kernel's memory. bubblewrap can limit
 * only the room, so the files are counted from outside. */
static void watch_files(ct_run *run, const ct_process *process, pid_t bubblewrap) {
    long first = first_process(bubblewrap);
    if (first && count_files(first, "/tmp") + count_files(first, "/dev/shm") > MOST_FILES)
        ct_fail_as(run, CT_ERROR_LIMIT, "%s made more than %d files, the limit of the sandbox",
                   process->title, MOST_FILES);
}

static ct_text run_guest(ct_run *run, const Profile *profile, const char *title, ct_text input) {
    uint64_t memory = ct_run_limits(run)->memory / profile->memory_share;
    char line[1024], *rest = line;
    snprintf(line, sizeof line,
             "%s %s --tmpfs /tmp --remount-ro / --chdir /tmp -- "
             "/usr/bin/prlimit --core=0 %s%" PRIu64 " %s",
             common_options, profile->options, profile->limits, memory, profile->command);
    const char *words[MOST_WORDS] = {NULL}, **word = words;
    while (rest)
        *word++ = strsep(&rest, " ");
    *word = profile->script;

    Filter filter = {.count = 0};
    ct_process process = {.words = words,
                          .environment = (const char *[]){NULL},
                          .title = title,
                          .package = "bubblewrap",
                          .input = input,
                          .attachment = make_filter(&filter, profile),
                          .watch = watch_files,
                          .unprivileged = true};
    ct_outcome outcome;
    if (!ct_run_process(run, &process, &outcome))
        return (ct_text){0};
    if (outcome.status == 0)
        return outcome.output;
    report_failure(run, &process, &outcome, memory);
    return (ct_text){0};
}

ct_text ct_run_sandboxed(ct_run *run, Guest guest, ct_text input) {
    return run_guest(run, &profiles[guest], profiles[guest].title, input);
}

ct_text ct_draw_sandboxed(ct_run *run, const char *title, ct_text svg) {
    if (access(RSVG_CONVERT, X_OK) == 0)
        return run_guest(run, &svg_profile, title, svg);
    ct_fail(run, "the program " RSVG_CONVERT " was not found; install the package librsvg2-bin");
    return (ct_text){0};
}
