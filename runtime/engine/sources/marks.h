/* How far each split had been read at each barrier, kept until its connector may be told. The sequencer's lock guards
 * it. A zeroed one is ready. */
#pragma once

#include "runtime/engine/sources/split_set.h"

typedef struct df_marks {
    df_buffer latest; /* Of df_split_mark. */
    df_buffer filed;  /* For each checkpoint that is yet to be stored, the oldest first. */
} df_marks;

/* At a barrier; when its checkpoint is known; and when that, or a later one, has been stored. */
void df_marks_note(df_marks *marks, const df_split_set *set);
void df_marks_file(df_marks *marks, uint64_t checkpoint);
void df_marks_acknowledge(df_marks *marks, const df_split_set *set, uint64_t checkpoint);
void df_marks_free(df_marks *marks);
