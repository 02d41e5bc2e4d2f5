#include "runtime/engine/sources/marks.h"

#include <string.h>

typedef struct filed_marks {
    uint64_t checkpoint, count;
    df_split_mark items[];
} filed_marks;

void df_marks_note(df_marks *marks, const df_split_set *set) {
    marks->latest.size = 0;
    for (size_t i = 0; set->source->source.connector->acknowledge && i < df_split_count(&set->all); i++) {
        const df_split *split = df_split_at(&set->all, i);
        df_split_mark mark = {split->name->handle, split->position.offset, split->position.version};
        if (!split->is_foreign) df_buffer_append(&marks->latest, &mark, sizeof mark);
    }
}

void df_marks_file(df_marks *marks, uint64_t checkpoint) {
    if (!marks->latest.size) return;
    df_buffer_append(&marks->filed, &(filed_marks){checkpoint, marks->latest.size / sizeof(df_split_mark)},
                     sizeof(filed_marks));
    df_buffer_append(&marks->filed, marks->latest.data, marks->latest.size);
}

void df_marks_acknowledge(df_marks *marks, const df_split_set *set, uint64_t checkpoint) {
    const filed_marks *newest = NULL;
    size_t covered = 0;
    while (covered < marks->filed.size && ((filed_marks *)(marks->filed.data + covered))->checkpoint <= checkpoint) {
        newest = (filed_marks *)(marks->filed.data + covered);
        covered += sizeof *newest + newest->count * sizeof *newest->items;
    }
    if (!newest) return;
    set->source->source.connector->acknowledge(set->watch, newest->items, newest->count);
    marks->filed.size -= covered;
    memmove(marks->filed.data, marks->filed.data + covered, marks->filed.size);
}

void df_marks_free(df_marks *marks) {
    df_buffer_free(&marks->latest);
    df_buffer_free(&marks->filed);
}
