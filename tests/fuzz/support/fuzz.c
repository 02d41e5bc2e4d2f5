#include "tests/fuzz/support/fuzz.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/unit/formats/harness.h"

#define SEPARATOR "\n~~\n"

df_arena lasting;
static df_buffer copies; /* Of df_str. */

uint32_t checksum_of_anything(uint32_t so_far, const void *bytes, size_t size) __asm__("__wrap_df_checksum");
uint32_t checksum_of_anything(uint32_t so_far, const void *bytes, size_t size) {
    (void)so_far, (void)bytes, (void)size;
    return 0;
}

/* libFuzzer keeps the input only of a run that aborts. */
void abort_for_want_of_memory(void) __asm__("__wrap_df_out_of_memory");
void abort_for_want_of_memory(void) { fuzz_fail("out of memory"); }

void fuzz_fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    abort();
}

size_t take_choice(df_str *input, size_t count) {
    if (!input->size) return 0;
    input->size--;
    return (uint8_t)*input->data++ % count;
}

static df_str copy_of(df_str bytes) {
    df_str copy = isolate(bytes);
    df_buffer_append(&copies, &copy, sizeof copy);
    return copy;
}

df_str take_part(df_str *input) {
    const char *end = memmem(input->data, input->size, SEPARATOR, strlen(SEPARATOR));
    df_str part = {input->data, end ? (size_t)(end - input->data) : input->size};
    size_t taken = part.size + (end ? strlen(SEPARATOR) : 0);
    *input = (df_str){input->data + taken, input->size - taken};
    return copy_of(part);
}

bool fuzz_once(const void *data, size_t size) {
    df_arena arena = {0};
    bool is_sound = fuzz(&arena, copy_of(size ? (df_str){data, size} : DF_STR("")));
    df_arena_free(&arena);
    for (size_t i = 0; i < copies.size / sizeof(df_str); i++) df_free((void *)((df_str *)copies.data)[i].data);
    df_buffer_free(&copies);
    return is_sound;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_once(data, size);
    return 0;
}
