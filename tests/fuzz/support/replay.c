/* In place of libFuzzer: runs a target on each file that is named, and prints a line of what it said. */
#include <stdio.h>

#include "runtime/base/files.h"
#include "tests/fuzz/support/fuzz.h"

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        df_buffer input = {0};
        if (!df_read_file(argv[i], &input)) fuzz_fail("cannot read %s", argv[i]);
        puts(fuzz_once(input.data, input.size) ? "sound" : "refused");
        fflush(stdout);
        df_buffer_free(&input);
    }
    return 0;
}
