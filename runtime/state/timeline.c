#include "runtime/state/timeline.h"

#include <string.h>

#include "runtime/state/layout.h"

enum { BLOCK_ITEMS = 64 };

const df_type *df_timeline_type(df_arena *arena, const df_type *item) {
    const df_type *items = df_list_type(arena, item);
    return df_list_type(arena,
                        DF_RECORD_TYPE(arena, sizeof(df_block), {DF_TEXT("#"), items, offsetof(df_block, items)}));
}

size_t df_leading_timeline_item_size(const df_type *type) {
    while (type->field_count && type->fields[0].offset == 0) type = type->fields[0].type;
    bool is_timeline =
        type->kind == DF_LIST && type->item->field_count == 1 && type->item->fields[0].name.data[0] == '#';
    return is_timeline ? type->item->fields[0].type->item->size : 0;
}

static char *item_at(df_list list, size_t size, int64_t index) { return (char *)list.items + (size_t)index * size; }

DF_INLINE df_spot seek(const df_timeline *line, size_t size, df_is_before *is_before, const void *sought) {
    /* Most rows come in order. */
    if (df_timeline_is_empty(line) || is_before(df_timeline_last(line, size), sought)) return df_timeline_end(line);
    df_spot spot = DF_FIRST_SPOT;
    for (int64_t last = line->blocks.count - 1; spot.block < last;) {
        int64_t middle = (spot.block + last) / 2;
        df_list items = df_timeline_block(line, middle)->items;
        if (is_before(item_at(items, size, items.count - 1), sought))
            spot.block = middle + 1;
        else
            last = middle;
    }
    df_list items = df_timeline_block(line, spot.block)->items;
    for (int64_t last = items.count - 1; spot.index < last;) {
        int64_t middle = (spot.index + last) / 2;
        if (is_before(item_at(items, size, middle), sought))
            spot.index = middle + 1;
        else
            last = middle;
    }
    return spot;
}

df_spot df_timeline_seek(const df_timeline *line, size_t size, df_is_before *is_before, const void *sought) {
    return seek(line, size, is_before, sought);
}

static bool is_earlier(const void *item, const void *time) { return *(const int64_t *)item < *(const int64_t *)time; }

df_spot df_timeline_from(const df_timeline *line, size_t size, int64_t time) {
    return seek(line, size, is_earlier, &time);
}

static df_list copy_with_room(df_arena *arena, const void *items, size_t size, int64_t count, int64_t capacity) {
    df_list copy = {df_arena_allocate(arena, (size_t)capacity * size), count, capacity};
    if (count) memcpy(copy.items, items, (size_t)count * size);
    return copy;
}

static void *open_gap(df_arena *arena, df_list *list, size_t size, int64_t index, int64_t most) {
    if (list->count == list->capacity)
        *list = copy_with_room(arena, list->items, size, list->count, df_least(df_greatest(2 * list->count, 1), most));
    char *gap = item_at(*list, size, index);
    if (index < list->count) memmove(gap + size, gap, (size_t)(list->count - index) * size);
    list->count++;
    return gap;
}

static void close_gap(df_list *list, size_t size, int64_t index) {
    char *gap = item_at(*list, size, index);
    list->count--;
    if (index) {
        memmove(gap, gap + size, (size_t)(list->count - index) * size);
    } else {
        list->items = gap + size;
        list->capacity--;
    }
}

static void add_block(df_arena *arena, df_timeline *line, int64_t index, df_list items) {
    *(df_block *)open_gap(arena, &line->blocks, sizeof(df_block), index, INT64_MAX) = (df_block){.items = items};
}

/* Gives the spot's block room, by moving its later half to a new one, or by starting a new last block. */
static df_spot split_block(df_arena *arena, df_timeline *line, size_t size, df_spot spot) {
    df_block *full = df_timeline_block(line, spot.block);
    int64_t kept = spot.index == BLOCK_ITEMS ? BLOCK_ITEMS : BLOCK_ITEMS / 2;
    df_list moved = copy_with_room(arena, item_at(full->items, size, kept), size, BLOCK_ITEMS - kept, BLOCK_ITEMS);
    full->items.count = kept;
    if (moved.count) full->generation = 0;
    add_block(arena, line, spot.block + 1, moved);
    return spot.index < kept ? spot : (df_spot){spot.block + 1, spot.index - kept};
}

void *df_timeline_insert(df_arena *arena, df_timeline *line, size_t size, df_spot *spot) {
    if (df_timeline_is_empty(line))
        add_block(arena, line, 0, (df_list){0});
    else if (spot->block == line->blocks.count)
        *spot = (df_spot){spot->block - 1, df_timeline_block(line, spot->block - 1)->items.count};
    if (df_timeline_block(line, spot->block)->items.count == BLOCK_ITEMS) *spot = split_block(arena, line, size, *spot);
    df_block *block = df_timeline_block(line, spot->block);
    block->generation = 0;
    return open_gap(arena, &block->items, size, spot->index, BLOCK_ITEMS);
}

void *df_timeline_append(df_arena *arena, df_timeline *line, size_t size) {
    df_spot end = df_timeline_end(line);
    return df_timeline_insert(arena, line, size, &end);
}

df_spot df_timeline_remove(df_timeline *line, size_t size, df_spot spot) {
    df_block *block = df_timeline_block(line, spot.block);
    block->generation = 0;
    close_gap(&block->items, size, spot.index);
    if (block->items.count) return spot.index < block->items.count ? spot : (df_spot){spot.block + 1, 0};
    close_gap(&line->blocks, sizeof *block, spot.block);
    return spot;
}
