#include "compiler/base/words.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include <dflow/buffer.h>

void words_add(df_arena *arena, Words *words, Words more) {
    vec_each (word, more) vec_push(arena, words, *word);
}

Words words_split(df_arena *arena, const char *text) {
    Words words = {0};
    while (text && *(text += strspn(text, " \t\n"))) {
        size_t size = strcspn(text, " \t\n");
        vec_push(arena, &words, df_arena_text(arena, text, size));
        text += size;
    }
    return words;
}

bool words_include(const char *spaced, const char *text, size_t size) {
    for (const char *next = spaced; *next; next += strspn(next, " ")) {
        size_t length = strcspn(next, " ");
        if (length == size && strncasecmp(next, text, size) == 0) return true;
        next += length;
    }
    return false;
}

const char *words_quoted(df_arena *arena, Words words, const char *last) {
    df_buffer text = {0};
    for (size_t i = 0; i < words.count; i++)
        df_buffer_printf(&text, "%s`%s`", !i ? "" : i + 1 < words.count ? ", " : last, words.items[i]);
    const char *list = df_arena_text(arena, text.size ? text.data : "", text.size);
    df_buffer_free(&text);
    return list;
}

bool is_plain_name(const char *name) {
    const char *end = name;
    while (*end == '_' || isalnum((unsigned char)*end)) end++;
    return end != name && !*end && !isdigit((unsigned char)*name);
}
