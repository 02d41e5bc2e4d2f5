/* The arguments of a connector or a format, by the names that stdlib/ declares. They last as long as the job. */
#pragma once

#include <dflow/arena.h>
#include <dflow/status.h>
#include <dflow/value.h>

typedef struct df_setting {
    const char *name;
    const df_type *type;
    const void *value;
} df_setting;

typedef struct df_settings {
    const df_setting *items;
    size_t count;
} df_settings;

/* The value, taken out of its optional. NULL if the setting is absent or null. Asserts that it is of that kind. */
const void *df_settings_find(df_settings settings, const char *name, df_kind kind);

#define DF_SETTING(settings, name, kind, T) ((const T *)df_settings_find(settings, name, kind))

/* A string setting for the C library, which the caller frees. NULL if it is absent or null, and also, with a failure,
 * if it holds a zero byte. */
char *df_settings_text(df_settings settings, const char *name, df_status *status);
/* The same in an arena, for text that may be a secret: its failure names only the argument. */
const char *df_argument_text(df_arena *arena, const char *argument, df_str text, df_status *status);
