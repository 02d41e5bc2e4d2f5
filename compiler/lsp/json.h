/* The JSON of messages, over the runtime's. Editors send whatever is in their buffers, so what is not Unicode is not
 * refused: each such byte or lone surrogate becomes U+FFFD, which takes up the same one position. */
#pragma once

#include <dflow/arena.h>
#include <dflow/buffer.h>
#include <dflow/value.h>

/* The text of a valid value. What is absent is `null`. */
typedef struct Json {
    df_str text;
} Json;

/* NULL, or else why it is not JSON. */
const char *json_parse(df_arena *arena, const df_buffer *text, Json *json);

/* Follows keys that are joined by dots. */
Json json_at(Json json, const char *path);
/* Takes the first item off an array. False if there is none. */
bool json_shift(Json *array, Json *item);

static inline bool json_is_null(Json json) { return json.text.data[0] == 'n'; }
static inline bool json_is_string(Json json) { return json.text.data[0] == '"'; }
bool json_integer(Json json, int64_t *integer);
/* Empty for what is no string. A zero byte follows it. */
df_str json_string(df_arena *arena, Json json);
/* Its own text, to send back. */
static inline const char *json_text(df_arena *arena, Json json) {
    return df_arena_text(arena, json.text.data, json.text.size);
}

/* The text as a JSON string. */
const char *json_quote(df_arena *arena, const char *text);
/* Starts an item or a member: appends a comma unless it is the first. */
void json_separate(df_buffer *out);
