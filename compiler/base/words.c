#include "compiler/base/words.h"

#include <string.h>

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
