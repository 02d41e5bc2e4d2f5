#include "runtime/formats/line_ends.h"

#include "runtime/formats/words.h"

const char *df_find_line_end(const char *text, const char *end) {
    for (; text < end; text += sizeof(uint64_t)) {
        uint64_t word = df_load64(text), found = df_word_find(word, '\n') | df_word_find(word, '\r');
        if (found) return df_word_place(text, found, end);
    }
    return end;
}

const char *df_after_line_end(const char *line_end, const char *end, bool last) {
    if (line_end == end || (*line_end == '\r' && line_end + 1 == end)) return last ? end : NULL;
    return line_end + 1 + (line_end[0] == '\r' && line_end[1] == '\n');
}

uint32_t df_count_line_ends(df_str text) {
    const char *end = text.data + text.size;
    uint32_t count = 0;
    for (const char *at = text.data; (at = df_find_line_end(at, end)) != end; count++)
        at = df_after_line_end(at, end, true);
    return count;
}

size_t df_cut_at_line(const void *layout, df_str text) {
    (void)layout;
    const char *end = text.data + text.size;
    const char *next = df_after_line_end(df_find_line_end(text.data, end), end, false);
    return next ? (size_t)(next - text.data) : 0;
}
