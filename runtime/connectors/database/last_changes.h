/* What a parcel with a key comes to. It is as in dflow/changes.h, with keys and rows in the database's encoding. Only
 * the last change of each key counts, so the rows and the deletions can then be applied in any order. */
#pragma once

#include <dflow/buffer.h>
#include <dflow/value.h>

/* Appends the rows that are left to `rows`, and the keys that are gone to `deletions`, each followed by its ending. */
void df_last_changes(df_str parcel, df_buffer *rows, df_str row_ending, df_buffer *deletions, df_str deletion_ending);
