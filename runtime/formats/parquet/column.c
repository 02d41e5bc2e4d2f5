#include "runtime/formats/parquet/column.h"

#include <inttypes.h>
#include <string.h>

#include "runtime/formats/style.h"

/* The filling of one vector. */
typedef struct Filling {
    parquet_unpacker *unpacker;
    const parquet_column *column;
    parquet_vector *vector;
    /* Of the entries in hand. */
    size_t count, value_count;
    uint16_t places[PARQUET_BATCH]; /* Of those with values, unless all have. */
} Filling;

void df_parquet_vector_free(parquet_vector *vector) {
    for (size_t i = 0; i < vector->blocks.size / sizeof(parquet_block *); i++)
        df_parquet_release_block(((parquet_block **)vector->blocks.data)[i]);
    df_buffer_free(&vector->blocks);
    df_buffer_free(&vector->row_starts);
    df_buffer_free(&vector->repetitions);
    df_buffer_free(&vector->definitions);
    df_buffer_free(&vector->indices);
    df_parquet_values_free(&vector->values);
    df_arena_free(&vector->arena);
    df_parquet_repay(&vector->debt);
}

void df_parquet_unpacker_free(parquet_unpacker *unpacker) {
    df_parquet_pages_free(&unpacker->pages);
    df_parquet_decoder_free(&unpacker->decoder);
    df_parquet_release_block(unpacker->dictionary);
    unpacker->dictionary = NULL;
}

static bool fail_damaged(parquet_unpacker *unpacker, const char *sign) {
    return df_parquet_fail_damaged(&unpacker->pages, sign);
}

static bool borrow(parquet_unpacker *unpacker, parquet_debt *debt, size_t bytes) {
    return df_parquet_borrow(unpacker->pages.allowance, debt, bytes) || df_parquet_fail_overdrawn(&unpacker->pages);
}

/* Pages. */

static void add_slots(parquet_values *values, const df_type *type, size_t count, bool has_nulls) {
    void *slots = df_buffer_extend(&values->slots, count * type->size);
    if (has_nulls || type->kind == DF_OPTIONAL) memset(slots, 0, count * type->size);
}

static bool has_overlong_value(const parquet_pages *pages, parquet_transfer transfer) {
    if (pages->page.values.size <= DF_MAX_RECORD_BYTES || !df_parquet_holds_bytes(pages->column->leaf)) return false;
    for (size_t i = 0; i < transfer.count; i++)
        if (transfer.batch->texts[i].size > DF_MAX_RECORD_BYTES) return true;
    return false;
}

/* Puts the page's next values in their slots. Texts that are put together, and reasons, take memory too. */
static bool fill_slots(parquet_unpacker *unpacker, parquet_transfer transfer, parquet_values *values, df_arena *arena,
                       parquet_debt *debt) {
    parquet_pages *pages = &unpacker->pages;
    df_decoding decoding = {{.style = &df_plain_style, .arena = arena}, pages->allowance->left};
    size_t before = df_arena_used_bytes(arena);
    parquet_batch batch;
    transfer.batch = &batch;
    if (!df_parquet_decode(&unpacker->decoder, &decoding, &batch, transfer.count))
        return decoding.allowance < 0 ? df_parquet_fail_overdrawn(pages)
                                      : fail_damaged(unpacker, "a page does not hold the values that it should");
    if (has_overlong_value(pages, transfer))
        return df_parquet_refuse_column(pages, "has a value that is longer than the limit of 16 MiB");
    df_parquet_convert(&decoding.reading, pages->column, transfer, values);
    return borrow(unpacker, debt, df_arena_used_bytes(arena) - before);
}

static bool read_dictionary(parquet_unpacker *unpacker) {
    const parquet_page *page = &unpacker->pages.page;
    const parquet_column *column = unpacker->pages.column;
    if (unpacker->dictionary || (page->encoding != PARQUET_PLAIN && page->encoding != PARQUET_PLAIN_DICTIONARY))
        return fail_damaged(unpacker, "it has no proper dictionary");
    parquet_block *block = unpacker->dictionary = df_parquet_share_block(page->block);
    if (!column->type) return true;
    df_parquet_start_decoding(&unpacker->decoder, column->leaf, PARQUET_PLAIN, page->values);
    for (size_t done = 0, count; done < page->entry_count; done += count) {
        count = page->entry_count - done < PARQUET_BATCH ? page->entry_count - done : PARQUET_BATCH;
        if (!borrow(unpacker, &block->debt, count * column->type->size)) return false;
        add_slots(&block->values, column->type, count, false);
        parquet_transfer transfer = {.count = count, .first_slot = done};
        if (!fill_slots(unpacker, transfer, &block->values, &block->arena, &block->debt)) return false;
    }
    add_slots(&block->values, column->type, 1, true);
    if (!df_parquet_holds_bytes(column->leaf)) df_buffer_free(&block->bytes);
    unpacker->dictionary_size = (uint32_t)page->entry_count;
    return true;
}

static bool start_values(parquet_unpacker *unpacker) {
    const parquet_page *page = &unpacker->pages.page;
    const parquet_node *leaf = unpacker->pages.column->leaf;
    df_str bytes = page->values;
    unpacker->is_indexed = page->encoding == PARQUET_RLE_DICTIONARY || page->encoding == PARQUET_PLAIN_DICTIONARY;
    if (unpacker->is_indexed) {
        unsigned width = bytes.size ? (uint8_t)*bytes.data : 0;
        unpacker->indices = df_runs_over((df_str){bytes.data + 1, bytes.size ? bytes.size - 1 : 0}, width);
        return (unpacker->dictionary && width <= 32) || fail_damaged(unpacker, "it has no proper dictionary");
    }
    if (!df_parquet_can_decode(leaf, page->encoding))
        return df_parquet_refuse_column(&unpacker->pages,
                                        "has a page in encoding number %" PRId64 ", which is not supported for %s",
                                        page->encoding, df_parquet_node_phrase(leaf));
    return df_parquet_start_decoding(&unpacker->decoder, leaf, (parquet_encoding)page->encoding, bytes) ||
           fail_damaged(unpacker, "a page does not hold the values that it should");
}

static uint64_t entries_unpaged(const parquet_unpacker *unpacker) {
    return unpacker->pages.group->chunks[unpacker->pages.column->number].entry_count - unpacker->entries_paged;
}

static bool turn_page(parquet_unpacker *unpacker) {
    const parquet_page *page = &unpacker->pages.page;
    const parquet_column *column = unpacker->pages.column;
    do {
        if (!df_parquet_next_page(&unpacker->pages) || (page->is_dictionary && !read_dictionary(unpacker)))
            return false;
    } while (page->is_dictionary || !page->entry_count);
    if (page->entry_count > entries_unpaged(unpacker)) return fail_damaged(unpacker, "its pages hold too many values");
    unpacker->entries_paged += unpacker->entries_left = page->entry_count;
    unpacker->repetitions = df_runs_over(page->repetitions, df_bit_width(column->leaf->repetition));
    unpacker->definitions = df_runs_over(page->definitions, df_bit_width(column->leaf->definition));
    return !column->type || start_values(unpacker);
}

/* Levels. */

static bool take_levels(parquet_unpacker *unpacker, parquet_runs *runs, uint8_t most, uint8_t *levels, size_t count) {
    uint32_t wide[PARQUET_BATCH];
    bool is_sound = df_runs_take(runs, wide, count);
    for (size_t i = 0; is_sound && i < count; i++) {
        levels[i] = (uint8_t)wide[i];
        is_sound = wide[i] <= most;
    }
    return is_sound || fail_damaged(unpacker, "a page has no proper levels");
}

/* Takes in hand the next entries of the page that belong to the vector's rows. There are none once those are whole. */
static bool take_repetitions(Filling *filling, size_t row_count) {
    parquet_unpacker *unpacker = filling->unpacker;
    parquet_vector *vector = filling->vector;
    if (unpacker->levels_taken == unpacker->level_count) {
        unpacker->levels_taken = 0;
        unpacker->level_count = unpacker->entries_left < PARQUET_BATCH ? unpacker->entries_left : PARQUET_BATCH;
        if (!take_levels(unpacker, &unpacker->repetitions, filling->column->leaf->repetition, unpacker->levels_ahead,
                         unpacker->level_count))
            return false;
    }
    const uint8_t *levels = unpacker->levels_ahead + unpacker->levels_taken;
    if (!vector->entry_count && levels[0]) return fail_damaged(unpacker, "it starts in the middle of a row");
    size_t most = unpacker->level_count - unpacker->levels_taken, count = 0;
    uint32_t *starts = (uint32_t *)vector->row_starts.data;
    size_t rows = vector->row_starts.size / sizeof *starts;
    for (; count < most && (rows < row_count || levels[count]); count++) {
        starts[rows] = (uint32_t)(vector->entry_count + count);
        rows += !levels[count];
    }
    vector->row_starts.size = rows * sizeof *starts;
    df_buffer_append(&vector->repetitions, levels, count);
    unpacker->levels_taken += filling->count = count;
    return true;
}

static bool take_definitions(Filling *filling) {
    parquet_unpacker *unpacker = filling->unpacker;
    uint8_t full = filling->column->leaf->definition;
    uint8_t *levels = df_buffer_extend(&filling->vector->definitions, filling->count);
    size_t value_count = 0;
    if (!full || df_runs_take_same(&unpacker->definitions, full, filling->count)) {
        memset(levels, full, filling->value_count = filling->count);
        return true;
    }
    if (!take_levels(unpacker, &unpacker->definitions, full, levels, filling->count)) return false;
    for (size_t i = 0; i < filling->count; i++) {
        filling->places[value_count] = (uint16_t)i;
        value_count += levels[i] == full;
    }
    filling->value_count = value_count;
    filling->vector->has_nulls |= value_count < filling->count;
    return true;
}

/* Values. */

static void keep_block(parquet_vector *vector, parquet_block *block) {
    if (vector->blocks.size && ((parquet_block **)(vector->blocks.data + vector->blocks.size))[-1] == block) return;
    df_parquet_share_block(block);
    df_buffer_append(&vector->blocks, &block, sizeof block);
}

/* In runs of a fixed length, which the compiler does several at a time. */
static bool are_below(const uint32_t *indices, size_t count, uint32_t limit) {
    enum { RUN = 32 };
    uint32_t beyond = 0;
    for (; count >= RUN; count -= RUN, indices += RUN)
        for (size_t i = 0; i < RUN; i++) beyond |= indices[i] >= limit;
    for (size_t i = 0; i < count; i++) beyond |= indices[i] >= limit;
    return !beyond;
}

static bool take_indices(Filling *filling) {
    parquet_unpacker *unpacker = filling->unpacker;
    uint32_t *indices = df_buffer_extend(&filling->vector->indices, filling->count * sizeof *indices);
    uint32_t scratch[PARQUET_BATCH], *found = filling->value_count == filling->count ? indices : scratch;
    if (!df_runs_take(&unpacker->indices, found, filling->value_count) ||
        !are_below(found, filling->value_count, unpacker->dictionary_size))
        return fail_damaged(unpacker, "a page refers to values that the dictionary lacks");
    keep_block(filling->vector, unpacker->dictionary);
    if (found == indices) return true;
    for (size_t i = 0, null = unpacker->dictionary_size; i < filling->count; i++) indices[i] = null;
    for (size_t i = 0; i < filling->value_count; i++) indices[filling->places[i]] = found[i];
    return true;
}

/* For a vector that cannot leave all of its values in the dictionary. */
static void look_up_indices(Filling *filling) {
    parquet_vector *vector = filling->vector;
    const uint32_t *indices = (const uint32_t *)vector->indices.data;
    size_t size = filling->column->type->size;
    for (size_t i = 0; i < vector->indices.size / sizeof *indices; i++) {
        const parquet_values *dictionary = &filling->unpacker->dictionary->values;
        const char *problem = df_parquet_problem(dictionary, indices[i]);
        if (problem) df_parquet_note_problem(&vector->values, vector->values.slots.size / size, problem);
        df_buffer_append(&vector->values.slots, dictionary->slots.data + indices[i] * size, size);
    }
    vector->indices.size = 0;
}

static bool take_values(Filling *filling) {
    parquet_unpacker *unpacker = filling->unpacker;
    parquet_vector *vector = filling->vector;
    const parquet_column *column = filling->column;
    bool has_nulls = filling->value_count < filling->count;
    if (df_parquet_holds_bytes(column->leaf)) keep_block(vector, unpacker->pages.page.block);
    look_up_indices(filling);
    add_slots(&vector->values, column->type, filling->count, has_nulls);
    parquet_transfer transfer = {NULL, filling->value_count, vector->entry_count, has_nulls ? filling->places : NULL};
    return fill_slots(unpacker, transfer, &vector->values, &vector->arena, &vector->debt);
}

/* Vectors. */

static bool take_entries(Filling *filling) {
    parquet_unpacker *unpacker = filling->unpacker;
    const df_type *type = filling->column->type;
    if (!borrow(unpacker, &filling->vector->debt, filling->count * (sizeof(uint32_t) + (type ? type->size : 0))))
        return false;
    if (!take_definitions(filling) || (type && !(unpacker->is_indexed ? take_indices : take_values)(filling)))
        return false;
    filling->vector->entry_count += filling->count;
    unpacker->entries_left -= filling->count;
    return true;
}

/* There is one entry for each row, so the size of all is known. */
static bool fill_flat(Filling *filling, size_t row_count) {
    parquet_unpacker *unpacker = filling->unpacker;
    parquet_vector *vector = filling->vector;
    const df_type *type = filling->column->type;
    df_buffer_reserve(&vector->definitions, row_count);
    for (size_t left = row_count; left; left -= filling->count) {
        if (!unpacker->entries_left && !turn_page(unpacker)) return false;
        if (type && unpacker->is_indexed) df_buffer_reserve(&vector->indices, left * sizeof(uint32_t));
        if (type && !unpacker->is_indexed) df_buffer_reserve(&vector->values.slots, left * type->size);
        filling->count = (size_t)df_least(PARQUET_BATCH, df_least((int64_t)left, (int64_t)unpacker->entries_left));
        if (!take_entries(filling)) return false;
    }
    return true;
}

static bool fill_repeated(Filling *filling, size_t row_count) {
    parquet_unpacker *unpacker = filling->unpacker;
    parquet_vector *vector = filling->vector;
    df_buffer_reserve(&vector->row_starts, (row_count + 1) * sizeof(uint32_t));
    while (unpacker->entries_left || entries_unpaged(unpacker)) {
        if ((!unpacker->entries_left && !turn_page(unpacker)) || !take_repetitions(filling, row_count)) return false;
        if (!filling->count) break;
        if (!take_entries(filling)) return false;
    }
    bool is_last = unpacker->rows_done + row_count == unpacker->pages.group->row_count;
    if (vector->row_starts.size != row_count * sizeof(uint32_t) || (is_last && unpacker->entries_left))
        return fail_damaged(unpacker, "it does not have as many rows as its group");
    df_buffer_append(&vector->row_starts, &(uint32_t){(uint32_t)vector->entry_count}, sizeof(uint32_t));
    return true;
}

bool df_parquet_unpack(parquet_unpacker *unpacker, size_t row_count, parquet_vector *vector) {
    const parquet_column *column = unpacker->pages.column;
    Filling filling = {unpacker, column, .vector = vector};
    if (unpacker->pages.status.code || !(column->leaf->repetition ? fill_repeated : fill_flat)(&filling, row_count))
        return false;
    unpacker->rows_done += row_count;
    if (!vector->indices.size) return true;
    const parquet_values *dictionary = &unpacker->dictionary->values;
    if (vector->values.slots.size || dictionary->problems.size)
        look_up_indices(&filling);
    else
        vector->dictionary = dictionary->slots.data;
    return true;
}
