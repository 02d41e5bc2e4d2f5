/* Reads text as a source would, and tells what came of it. */
#pragma once

#include <dflow/codec.h>

typedef struct Reader {
    const df_format *format;
    const char *row; /* As in the language, with a letter for each scalar: see `describe`. */
    df_setting settings[4];
} Reader;

/* b bool, i int, f float, d decimal(2), s string, y bytes, t timestamp, u duration, j json, `[T]` a list, `<K,V>` a
 * map, `T?` and `{name:T,...}`. */
const df_type *describe(df_arena *arena, const char *type);
df_setting text_setting(df_arena *arena, const char *name, const char *text);
df_setting flag_setting(const char *name, bool value);
const void *configure_reader(df_arena *arena, const Reader *reader, df_status *status);

/* A copy on the heap with just the padding that is promised, and that full of bytes that would mislead a reader. */
df_str isolate(df_str text);
void free_chunk(df_chunk *chunk);

typedef enum Path { BY_FULL_RULES, BY_CELLS } Path;

/* A line for each record, after its line number: first the rows as JSON, then `! reason <raw text>`, or
 * `!! reason` for what ends the job. The text is cut every `step` bytes. */
const char *transcribe(df_arena *arena, const Reader *reader, df_str text, Path path, size_t step);
/* The same, after asserting that both paths agree, wherever the text is cut. */
const char *transcribe_every_way(df_arena *arena, const Reader *reader, df_str text);

/* Asserts that `expected` is the transcript, where `*` stands for any text within a line. */
void assert_reads(const Reader *reader, df_str text, const char *expected);

/* The same for the doubts about a whole input: a line for each, after its line number. */
void assert_doubts(const Reader *reader, df_str text, const char *expected);

uint32_t random_below(uint64_t *seed, uint32_t limit);
#define PICK(seed, array) (array)[random_below(seed, DF_COUNT(array))]
