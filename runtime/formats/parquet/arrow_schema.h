/* Arrow's schema as a footer's note holds it: a FlatBuffers message in base64. */
#pragma once

#include <dflow/buffer.h>
#include <dflow/value.h>

/* Appends an int64_t for each leaf: the nanoseconds in the unit of a duration, or 0. Appends none if the note is
 * damaged, or has more leaves than `most`. */
void df_arrow_find_units(df_str note, size_t most, df_buffer *units);

/* Appends the note for such rows, as they are written. */
void df_arrow_put_schema(df_buffer *note, const df_type *row);
