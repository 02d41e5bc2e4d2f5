/* Looks into JSON that describes something, such as a schema. The text has been checked. A value of size 0 is absent.
 */
#pragma once

#include "runtime/formats/json/syntax.h"

/* The value that is all of `text`, which may be any bytes. On failure absent, with a reason in `*problem`. */
df_str df_json_whole(df_arena *arena, df_str text, const char **problem);

/* Finds the members called `names`, in one pass. Nulls are kept. Anything but an object has no members. */
void df_json_pick(df_str object, const char *const *names, size_t count, df_str *values);
df_str df_json_get(df_str object, const char *name);

/* The same for a struct that has a df_str for each name. */
#define DF_JSON_PICK(object, values, ...) \
    df_json_pick(object, (const char *const[]){__VA_ARGS__}, sizeof(values) / sizeof(df_str), (df_str *)&(values))

DF_INLINE bool df_json_opens(df_str json, char first) { return json.size && json.data[0] == first; }
DF_INLINE bool df_json_is_missing(df_str json) { return !json.size || json.data[0] == 'n'; }
/* Whether it is the string `text`, spelled without escapes. */
bool df_json_is(df_str json, const char *text);

/* A string, with a zero byte after it. NULL for anything else. */
const char *df_json_as_text(df_arena *arena, df_str json);
/* A whole number from 0 to INT32_MAX, in quotes or not. -1 for anything else. */
int64_t df_json_as_count(df_str json);

/* A cursor for `df_json_next_item`. Anything but an array has no items. */
df_json_cursor df_json_items(df_str array);
size_t df_json_count_items(df_str array);
