/* How the records of one JSON input are set apart, and where each ends. */
#pragma once

#include "runtime/formats/json/syntax.h"
#include "runtime/formats/progress.h"

typedef struct df_json_codec {
    df_style style;
    const df_type *row;
} df_json_codec;

typedef enum df_json_arrangement {
    DF_JSON_LINES,    /* A value on each line. */
    DF_JSON_INDENTED, /* Objects over several lines, each opening a line, as `jq` prints them. */
    DF_JSON_ARRAY,    /* The items of one array. A record ends with the comma or bracket after it. */
    DF_JSON_MESSAGES, /* The chunk says where each is. */
} df_json_arrangement;

typedef struct df_json_layout {
    df_json_arrangement arrangement;
    df_str opening; /* How the array's first item starts, and so, most likely, the others. */
} df_json_layout;

/* As in df_format. */
bool df_json_read_preamble(const void *codec, df_arena *arena, df_str text, bool last, df_preamble *preamble,
                           df_status *status);
size_t df_json_find_cut(const void *layout, df_str text);
