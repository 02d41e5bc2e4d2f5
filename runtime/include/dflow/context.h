/* What an expression needs while it is computed. Each stage instance has one, as does the compiler's constant folder.
 *
 * A runtime function that stdlib/ declares with `@runtime("df_name")` is `Result df_name(df_context *, arguments...)`.
 * With `faults: true` it is `bool df_name(df_context *, arguments..., Result *)`, false after `df_fault`. Arguments
 * pass by value, and results are allocated in the context's arena or are views into the arguments. */
#pragma once

#include <dflow/arena.h>
#include <dflow/value.h>

/* Something costly to make from text, such as a compiled pattern, that a context keeps between rows. */
typedef struct df_cache {
    void *contents;
    void (*free)(void *contents);
} df_cache;

/* A zeroed context is ready. */
typedef struct df_context {
    df_arena arena; /* Values made from the current batch. */
    df_cache patterns, zones, zoned_windows;
    struct {
        char message[256];
        const char *place; /* "FILE.dflow:LINE", or NULL while the fault is still inside the library. */
    } fault;
} df_context;

/* Starts a fault and returns false. */
DF_COLD DF_PRINTF(2) bool df_fault(df_context *context, const char *format, ...);

/* Called from the inside out as a fault unwinds, so the innermost place that the user wrote is the one kept. */
DF_INLINE void df_fault_at(df_context *context, const char *place) {
    if (!context->fault.place) context->fault.place = place;
}

void df_context_free(df_context *context);
