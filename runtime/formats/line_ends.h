/* In every format a line ends with LF, CRLF or a lone CR. */
#pragma once

#include <dflow/value.h>

DF_INLINE bool df_is_line_end(char byte) { return byte == '\n' || byte == '\r'; }

DF_INLINE df_str df_str_between(const char *start, const char *end) { return (df_str){start, (size_t)(end - start)}; }

/* The first CR or LF, or `end`. */
const char *df_find_line_end(const char *text, const char *end);
/* The start of the line after the line end at `line_end`, which may be `end`. Unless the input ends at `end`, as `last`
 * says, this is NULL where more text could change the answer. */
const char *df_after_line_end(const char *line_end, const char *end, bool last);
/* A CR at the very end counts. */
uint32_t df_count_line_ends(df_str text);

/* `find_cut` for a format with a record on each line. */
size_t df_cut_at_line(const void *layout, df_str text);

/* At most `size` bytes of the text, which is not empty, as a scanner may take them. */
DF_INLINE df_str df_piece_of(const char *text, const char *end, size_t size) {
    if (size < (size_t)(end - text)) return (df_str){text, size};
    return df_str_between(text, end - (end[-1] == '\r'));
}
