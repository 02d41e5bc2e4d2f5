#include "runtime/formats/csv/record.h"

#include <dflow/strings.h>
#include <string.h>

#include "runtime/formats/line_ends.h"
#include "runtime/formats/words.h"

typedef struct Splitter {
    df_csv_record *record;
    const char *next, *end;
    char delimiter;
} Splitter;

static df_str take_to_separator(Splitter *splitter) {
    const char *start = splitter->next;
    splitter->next = splitter->end;
    for (const char *at = start; at < splitter->end; at += sizeof(uint64_t)) {
        uint64_t word = df_load64(at);
        uint64_t found = df_word_find(word, splitter->delimiter) | df_word_find(word, '\n') | df_word_find(word, '\r');
        if (!found) continue;
        splitter->next = df_word_place(at, found, splitter->end);
        break;
    }
    return df_str_between(start, splitter->next);
}

/* `end` if there is none. */
static const char *find_closing_quote(const char *text, const char *end) {
    for (const char *quote; (quote = memchr(text, '"', (size_t)(end - text))); text = quote + 2)
        if (quote + 1 == end || quote[1] != '"') return quote;
    return end;
}

static df_csv_cell take_cell(Splitter *splitter) {
    const char *first = splitter->next;
    while (first < splitter->end && *first == ' ' && splitter->delimiter != ' ') first++;
    if (first == splitter->end || *first != '"') return (df_csv_cell){take_to_separator(splitter), false};

    df_csv_record *record = splitter->record;
    const char *closing = find_closing_quote(first + 1, splitter->end);
    record->has_quotes = true;
    record->has_open_quote = closing == splitter->end;
    splitter->next = closing + !record->has_open_quote;
    df_str after_quote = df_csv_trim(take_to_separator(splitter));
    if (!record->after_quote.size) record->after_quote = after_quote;
    return (df_csv_cell){df_str_between(first + 1, closing), true};
}

void df_csv_split(df_csv_record *record, df_str text, char delimiter) {
    *record = (df_csv_record){.storage = record->storage};
    record->storage.size = 0;
    Splitter splitter = {record, text.data, text.data + text.size, delimiter};
    for (;; splitter.next++) {
        df_csv_cell cell = take_cell(&splitter);
        if (++record->cell_count <= DF_CSV_MAX_COLUMNS) df_buffer_append(&record->storage, &cell, sizeof cell);
        if (cell.text.size) record->filled_count = record->cell_count;
        if (splitter.next == splitter.end || *splitter.next != delimiter) break;
    }
    record->raw = df_str_between(text.data, splitter.next);
    record->cells = (const df_csv_cell *)record->storage.data;
}

df_str df_csv_unquote(df_arena *arena, df_csv_cell cell) {
    const char *next = cell.text.data, *end = next + cell.text.size;
    const char *quote = cell.is_quoted ? memchr(next, '"', cell.text.size) : NULL;
    if (!quote) return cell.text;
    char *start = df_arena_bytes(arena, cell.text.size), *to = start;
    for (; quote; quote = memchr(next, '"', (size_t)(end - next))) {
        to = df_str_copy(to, df_str_between(next, quote + 1));
        next = quote + 2;
    }
    return df_str_between(start, df_str_copy(to, df_str_between(next, end)));
}

char df_csv_named_delimiter(df_str line) {
    if (line.size == 7 && line.data[0] == '"' && line.data[6] == '"') line = (df_str){line.data + 1, 5};
    if (line.size != 5 || strncasecmp(line.data, "sep=", 4) != 0 || line.data[4] == '"' || line.data[4] & 0x80)
        return '\0';
    return line.data[4];
}

df_str df_csv_trim(df_str text) {
    const char *start = text.data, *end = start + text.size;
    while (start < end && (*start == ' ' || *start == '\t')) start++;
    while (start < end && (end[-1] == ' ' || end[-1] == '\t')) end--;
    return df_str_between(start, end);
}
