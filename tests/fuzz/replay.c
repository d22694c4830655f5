/* Gives a fuzz target each file in a folder, where libFuzzer is not at hand. */
#include <glob.h>
#include <unistd.h>

#include "tests/fuzz/fuzz.h"

int main(int count, char **words) {
    glob_t found;
    require(count == 2 && chdir(words[1]) == 0 && glob("*", 0, NULL, &found) == 0,
            "there is a folder with inputs");
    for (size_t i = 0; i < found.gl_pathc; i++) {
        ct_run *run = fuzz_run();
        ct_text file = ct_read_file(run, found.gl_pathv[i], 1 << 22, "data");
        /* In a block of its own, so that a sanitizer sees any read past its end. */
        uint8_t *copy = file.bytes ? malloc(file.length) : NULL;
        require(copy, "the input can be read");
        fprintf(stderr, "%s\n", found.gl_pathv[i]);
        LLVMFuzzerTestOneInput(memcpy(copy, file.bytes, file.length), file.length);
        free(copy);
        ct_run_free(run);
    }
    globfree(&found);
    return 0;
}
