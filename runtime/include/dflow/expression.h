/* The small pieces that compiled expressions are written with. */
#pragma once

#include <dflow/numbers.h>
#include <dflow/strings.h>

/* Passes on a fault, which is at `place` unless something further in has claimed it. */
#define DF_FAULT_AT(context, place)  \
    do {                             \
        df_fault_at(context, place); \
        goto fault;                  \
    } while (0)

/* Literals that may also stand in static data. */
#define DF_TEXT(literal) \
    { DF_PADDED(literal), sizeof(literal) - 1 }
#define DF_DECIMAL(high, low) ((df_decimal)((unsigned __int128)(high) << 64 | (low)))

/* `!` */
DF_INLINE bool df_check_present(df_context *context, bool present) {
    return DF_CHECK(present, df_fault(context, "`!` found null"));
}

/* A fault in the words of the program. */
DF_INLINE void df_fault_text(df_context *context, df_str message) {
    size_t room = sizeof context->fault.message;
    df_fault(context, "%.*s", (int)(message.size < room ? message.size : room), message.data);
}

/* These make what the extern function `name` returned into a value of the language, or fault. Its text need only last
 * until its next call on the same thread, and may be NULL if empty. */
DF_INLINE bool df_accept_float(df_context *context, const char *name, const double *value) {
    return DF_CHECK(__builtin_isfinite(*value), df_fault(context, "`%s` returned NaN or infinity", name));
}

DF_INLINE void df_accept_bytes(df_context *context, df_str *bytes) {
    bytes->data = df_arena_text(&context->arena, bytes->data, bytes->size);
}

DF_INLINE bool df_accept_string(df_context *context, const char *name, df_str *text) {
    df_accept_bytes(context, text);
    return DF_CHECK(df_utf8_valid(*text), df_fault(context, "`%s` returned a string that is not UTF-8", name));
}
