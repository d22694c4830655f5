#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/test/test.h"

/* A file without a name, ready to be read from its start; NULL on failure. */
static FILE *file_of(ct_text text) {
    FILE *file = tmpfile();
    if (file && fwrite(text.bytes, 1, text.length, file) == text.length &&
        fseek(file, 0, SEEK_SET) == 0)
        return file;
    if (file)
        fclose(file);
    return NULL;
}

static bool run_diff(const char *path, FILE *old, FILE *new) {
    char old_path[32], new_path[32];
    snprintf(old_path, sizeof old_path, "/dev/fd/%d", fileno(old));
    snprintf(new_path, sizeof new_path, "/dev/fd/%d", fileno(new));
    const char *words[] = {"diff", "-au", "-L", path, "-L", "now", old_path, new_path, NULL};
    pid_t child;
    int status;
    fflush(stdout);
    return posix_spawnp(&child, "diff", NULL, NULL, (char **)words, environ) == 0 &&
           waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) == 1;
}

void test_print_diff(const char *path, ct_text old, ct_text new) {
    FILE *old_file = file_of(old), *new_file = file_of(new);
    if (!old_file || !new_file || !run_diff(path, old_file, new_file))
        printf("The program `diff` could not be run. In place of %s, the case now gives:\n%.*s",
               path, (int)new.length, new.bytes);
    if (old_file)
        fclose(old_file);
    if (new_file)
        fclose(new_file);
}
