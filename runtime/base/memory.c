#include <dflow/base.h>
#include <dflow/status.h>

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

_Noreturn void df_out_of_memory(void) {
    fputs("error: out of memory\n", stderr);
    _exit(DF_OUTSIDE);
}

void *df_allocate(size_t size) {
    void *memory = calloc(1, size ? size : 1);
    if (!memory) df_out_of_memory();
    return memory;
}

void *df_reallocate(void *memory, size_t size) {
    memory = realloc(memory, size ? size : 1);
    if (!memory) df_out_of_memory();
    return memory;
}

void df_free(void *memory) { free(memory); }
