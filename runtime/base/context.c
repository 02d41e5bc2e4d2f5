#include <dflow/context.h>

#include <stdarg.h>
#include <stdio.h>

bool df_fault(df_context *context, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context->fault.message, sizeof context->fault.message, format, arguments);
    va_end(arguments);
    context->fault.place = NULL;
    return false;
}

static void free_cache(df_cache *cache) {
    if (cache->contents) cache->free(cache->contents);
    *cache = (df_cache){0};
}

void df_context_free(df_context *context) {
    df_arena_free(&context->arena);
    free_cache(&context->patterns);
    free_cache(&context->zones);
    free_cache(&context->zoned_windows);
}
