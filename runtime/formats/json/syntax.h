/* The syntax of JSON (RFC 8259), apart from UTF-8, which is checked for whole records. */
#pragma once

#include <dflow/format.h>

#include "runtime/formats/words.h"

typedef struct df_json_cursor {
    const char *next, *end;
    int depth;            /* The arrays and objects around `next`. */
    uint32_t line_ends;   /* Passed so far. */
    const char *expected; /* After a failure, what should stand at `next`. */
} df_json_cursor;

DF_INLINE df_json_cursor df_json_cursor_over(df_str text) {
    return (df_json_cursor){.next = text.data, .end = text.data + text.size};
}

/* Finds what ends a run of plain text in a string: a quote, a backslash or a control character. */
DF_INLINE uint64_t df_json_string_stops(uint64_t word) {
    return df_word_find(word, '"') | df_word_find(word, '\\') | df_word_find_below(word, ' ');
}

void df_json_skip_more_space(df_json_cursor *cursor);

DF_INLINE void df_json_skip_space(df_json_cursor *cursor) {
    if ((uint8_t)*cursor->next > ' ') return;
    if (*cursor->next == ' ' && (uint8_t)cursor->next[1] > ' ' && cursor->next < cursor->end)
        cursor->next++;
    else
        df_json_skip_more_space(cursor);
}

/* Skips space, and then `byte` if that is next. */
DF_INLINE bool df_json_accept(df_json_cursor *cursor, char byte) {
    df_json_skip_space(cursor);
    if (cursor->next == cursor->end || *cursor->next != byte) return false;
    cursor->next++;
    return true;
}

/* Each checks what stands at `next`, after any space, and moves past it. The first two give its text. */
bool df_json_skip_value(df_json_cursor *cursor, df_str *value);
bool df_json_skip_key(df_json_cursor *cursor, df_str *key);     /* And its colon. */
bool df_json_skip_whole(df_json_cursor *cursor, df_str *value); /* A value with only space after it. */
/* Of the escape that starts with this backslash, or 0 if it is invalid. */
size_t df_json_escape_size(const char *escape);
/* Returns false. */
bool df_json_expect(df_json_cursor *cursor, const char *expected);
/* The message of a failure. It reads at most DF_JSON_LOOKAHEAD bytes from `next`. */
const char *df_json_syntax_reason(const df_json_cursor *cursor, df_arena *arena);

enum { DF_JSON_LOOKAHEAD = 24 };

/* The rest is for text that has been checked. */

/* Walks an array or an object: start a cursor over it, and call until false. */
bool df_json_next_item(df_json_cursor *cursor, df_str *item);
bool df_json_next_member(df_json_cursor *cursor, df_str *key, df_str *value);

/* Moves past the escape at `*next`, or the pair of them, and gives its code point, which may be a lone surrogate. */
uint32_t df_json_decode_escape(const char **next);
DF_INLINE bool df_is_surrogate(uint32_t code_point) { return code_point >> 11 == 0xd800 >> 11; }
/* The text that a string with its quotes stands for: a view of it if it has no escapes. False for a lone surrogate. */
bool df_json_unquote(df_arena *arena, df_str string, df_str *text);
