/* Tells a title above a header from rows that stand there, as they do in a file that was sorted with its header. */
#pragma once

#include "runtime/formats/csv/columns.h"

/* Whether any record of `title` has the cells of a row under this header, and fits a field that is not text if there is
 * one. `arena` is for scratch. */
bool df_csv_title_has_row(df_arena *arena, const df_csv_codec *codec, df_str title, const df_csv_match *header,
                          char delimiter);
