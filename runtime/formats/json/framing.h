/* Where one JSON record ends, by the full rules. */
#pragma once

#include "runtime/formats/json/layout.h"

typedef struct df_json_frame {
    df_str raw, value;
    const char *problem; /* With its syntax, or NULL. */
    const char *next;    /* After the record and what ends it. */
    uint32_t line_ends;  /* Up to there. */
} df_json_frame;

/* Moves on to the next record. */
void df_json_skip_blanks(df_progress *progress, df_json_arrangement arrangement);
/* For the record at `progress->next`, which is not blank. False, with the progress stopped, if the chunk holds only a
 * part of it or its end cannot be found. */
bool df_json_frame_record(df_progress *progress, df_json_arrangement arrangement, df_json_frame *frame);
df_json_frame df_json_frame_message(df_arena *arena, df_str message);
