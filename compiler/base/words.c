#include "compiler/base/words.h"

#include <string.h>
#include <strings.h>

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
