#include "tests/unit/values/support.h"

#include <dflow/hash.h>

#include <string.h>

int open_context(void **state) {
    *state = df_allocate(sizeof(df_context));
    return 0;
}

int close_context(void **state) {
    df_context_free(*state);
    df_free(*state);
    return 0;
}

uint64_t random_word(uint64_t *seed) { return df_hash_int((int64_t)(*seed += DF_HASH_GOLDEN)); }

int random_below(uint64_t *seed, int limit) { return (int)(random_word(seed) % (uint64_t)limit); }

df_str padded_bytes(df_context *context, const char *bytes, size_t size) {
    char *copy = df_arena_bytes(&context->arena, size + DF_PADDING);
    memset(mempcpy(copy, bytes, size), size ? bytes[size - 1] : '-', DF_PADDING);
    return (df_str){copy, size};
}

df_str padded(df_context *context, const char *text) { return padded_bytes(context, text, strlen(text)); }

df_str random_text(df_context *context, uint64_t *seed, const char *const *pieces, int most) {
    int choices = 1;
    while (pieces[choices]) choices++;
    char text[4096] = "", *end = text;
    for (int count = random_below(seed, most + 1); count > 0; count--)
        end = stpcpy(end, pieces[random_below(seed, choices)]);
    return padded(context, text);
}

const char *c_text(df_context *context, df_str text) { return df_arena_text(&context->arena, text.data, text.size); }

const char *list_text(df_context *context, df_list strings) {
    const char *text = "";
    for (const df_str *item = strings.items; item < (const df_str *)strings.items + strings.count; item++)
        text = df_arena_printf(&context->arena, "%s[%.*s]", text, (int)item->size, item->data);
    return text;
}
