#include "runtime/base/fatal.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <dflow/status.h>

void (*df_on_giving_up)(const char *message);

_Noreturn void df_give_up(const char *problem, int error) {
    char message[DF_LAST_WORDS_BYTES];
    snprintf(message, sizeof message, "%s%s%s", problem, error ? ": " : "", error ? strerror(error) : "");
    if (df_on_giving_up) df_on_giving_up(message);
    fprintf(stderr, "error: %s\n", message);
    _exit(DF_OUTSIDE);
}
