#include "runtime/formats/parquet/pages.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

#include "runtime/base/checksum.h"
#include "runtime/formats/parquet/encodings.h"

enum { USUAL_HEADER_BYTES = 256, MOST_HEADER_BYTES = 16 << 20, MOST_PAGE_BYTES = 1 << 30 };
/* Room beyond this is made only as a page turns out to need it. */
enum { TRUSTED_BYTES = 2 << 20, TRUSTED_GROWTH = 32 };

typedef struct Header {
    int64_t type, bytes, stored_bytes, checksum;
    bool has_checksum, is_compressed;
    int64_t entry_count, encoding;
    int64_t definition_encoding, repetition_encoding; /* In the first version. */
    int64_t definition_bytes, repetition_bytes;       /* In the second. */
} Header;

void df_parquet_release_block(parquet_block *block) {
    if (!block || --block->user_count) return;
    df_parquet_repay(&block->debt);
    df_buffer_free(&block->bytes);
    df_parquet_values_free(&block->values);
    df_arena_free(&block->arena);
    df_free(block);
}

void df_parquet_pages_free(parquet_pages *pages) {
    df_buffer_free(&pages->held);
    df_parquet_release_block(pages->page.block);
    pages->page.block = NULL;
}

bool df_parquet_refuse_column(parquet_pages *pages, const char *format, ...) {
    df_buffer problem = {0};
    va_list arguments;
    va_start(arguments, format);
    df_buffer_vprintf(&problem, format, arguments);
    va_end(arguments);
    df_fail(&pages->status, DF_BAD_DATA, "%s: column `%s` of row group %zu %s", pages->input->name, pages->column->path,
            pages->group->number, problem.data);
    df_buffer_free(&problem);
    return false;
}

bool df_parquet_fail_damaged(parquet_pages *pages, const char *sign) {
    return df_parquet_refuse_column(pages, "is damaged: %s", sign);
}

bool df_parquet_fail_overdrawn(parquet_pages *pages) {
    return df_parquet_refuse_column(pages, "stands for far more values than its size can account for: what is unpacked "
                                           "of a file at once may take 256 MiB, and 64 times the file's size");
}

static const parquet_chunk *chunk_of(const parquet_pages *pages) {
    return &pages->group->chunks[pages->column->number];
}

static df_str held_bytes(const parquet_pages *pages) {
    return pages->held.data ? (df_str){pages->held.data + pages->taken, pages->held.size - pages->taken} : DF_STR("");
}

/* Fetches until so many bytes are held, or all that the chunk has left. */
static bool hold(parquet_pages *pages, size_t size) {
    const df_random_input *input = pages->input;
    df_str held = held_bytes(pages);
    uint64_t unfetched = chunk_of(pages)->stored_bytes - pages->fetched;
    if (held.size >= size || !unfetched) return true;
    if (held.size) memmove(pages->held.data, held.data, held.size);
    pages->held.size = held.size;
    pages->taken = 0;
    size_t wanted = size - held.size + USUAL_HEADER_BYTES;
    size_t least = df_parquet_spare_bytes(*pages->open_columns);
    if (least > input->least_read_bytes) least = input->least_read_bytes;
    if (wanted < least) wanted = least;
    if (wanted > unfetched) wanted = unfetched;
    uint64_t offset = chunk_of(pages)->offset + pages->fetched;
    pages->fetched += wanted;
    return input->read(input->source, &pages->held, offset, wanted, &pages->status);
}

static void give_up_room(parquet_pages *pages) {
    df_str held = held_bytes(pages);
    if (pages->held.capacity / 2 <= held.size + df_parquet_spare_bytes(*pages->open_columns)) return;
    df_buffer smaller = {0};
    df_buffer_append(&smaller, held.data, held.size);
    df_buffer_free(&pages->held);
    pages->held = smaller;
    pages->taken = 0;
}

static void parse_details(thrift_reader *reader, Header *header) {
    THRIFT_EACH_FIELD (field, reader) {
        int64_t *numbers[] = {[DATA_ENTRIES] = &header->entry_count,
                              [DATA_ENCODING] = &header->encoding,
                              [DATA_DEFINITION_ENCODING] = &header->definition_encoding,
                              [DATA_REPETITION_ENCODING] = &header->repetition_encoding};
        if (field.id >= DATA_ENTRIES && field.id <= DATA_REPETITION_ENCODING && field.kind == THRIFT_I32)
            *numbers[field.id] = df_thrift_int(reader, field);
        else
            df_thrift_skip(reader, field);
    }
}

static void parse_details_v2(thrift_reader *reader, Header *header) {
    THRIFT_EACH_FIELD (field, reader) {
        switch (field.id) {
        case V2_ENTRIES: header->entry_count = df_thrift_int(reader, field); break;
        case V2_ENCODING: header->encoding = df_thrift_int(reader, field); break;
        case V2_DEFINITION_BYTES: header->definition_bytes = df_thrift_int(reader, field); break;
        case V2_REPETITION_BYTES: header->repetition_bytes = df_thrift_int(reader, field); break;
        case V2_IS_COMPRESSED: header->is_compressed = df_thrift_bool(reader, field); break;
        default: df_thrift_skip(reader, field);
        }
    }
}

static void parse_header(thrift_reader *reader, Header *header) {
    *header = (Header){.type = -1, .bytes = -1, .stored_bytes = -1, .is_compressed = true, .entry_count = -1};
    THRIFT_EACH_FIELD (field, reader) {
        header->has_checksum |= field.id == PAGE_CHECKSUM;
        switch (field.id) {
        case PAGE_TYPE: header->type = df_thrift_int(reader, field); break;
        case PAGE_BYTES: header->bytes = df_thrift_int(reader, field); break;
        case PAGE_STORED_BYTES: header->stored_bytes = df_thrift_int(reader, field); break;
        case PAGE_CHECKSUM: header->checksum = df_thrift_int(reader, field); break;
        case PAGE_DATA:
        case PAGE_DICTIONARY:
        case PAGE_DATA_V2:
            if (df_thrift_enter(reader, field))
                (field.id == PAGE_DATA_V2 ? parse_details_v2 : parse_details)(reader, header);
            break;
        default: df_thrift_skip(reader, field);
        }
    }
}

static bool is_sound(const Header *header) {
    int64_t room = df_least(header->bytes, header->stored_bytes);
    return header->type >= PARQUET_DATA_PAGE && header->type <= PARQUET_DATA_PAGE_V2 && room >= 0 &&
           (header->entry_count >= 0 || header->type == PARQUET_INDEX_PAGE) && header->definition_bytes >= 0 &&
           header->repetition_bytes >= 0 && header->definition_bytes <= room - header->repetition_bytes;
}

/* A header does not say how long it is. */
static bool read_header(parquet_pages *pages, Header *header) {
    for (size_t size = USUAL_HEADER_BYTES;; size = 4 * held_bytes(pages).size) {
        if (!hold(pages, size)) return false;
        df_str held = held_bytes(pages);
        thrift_reader reader = {.bytes = df_cursor_on(held)};
        parse_header(&reader, header);
        if (!reader.has_failed && is_sound(header)) {
            pages->taken += (size_t)(reader.bytes.next - held.data);
            return true;
        }
        if (!reader.has_failed || df_cursor_more(&reader.bytes) || held.size < size || size > MOST_HEADER_BYTES)
            return df_parquet_fail_damaged(pages, held.size ? "a page has no proper header" : "it has too few pages");
    }
}

static bool read_stored(parquet_pages *pages, const Header *header, df_str *stored) {
    size_t size = (size_t)header->stored_bytes;
    if (size > held_bytes(pages).size + chunk_of(pages)->stored_bytes - pages->fetched)
        return df_parquet_fail_damaged(pages, "a page runs past its end");
    if (df_greatest(header->bytes, header->stored_bytes) > MOST_PAGE_BYTES)
        return df_parquet_refuse_column(pages, "has a page that is longer than the limit of 1 GiB");
    if (!hold(pages, size)) return false;
    *stored = (df_str){held_bytes(pages).data, size};
    pages->taken += size;
    return !header->has_checksum || df_checksum(0, stored->data, size) == (uint32_t)header->checksum ||
           df_parquet_fail_damaged(pages, "a page does not match its checksum");
}

static df_buffer *empty_block(parquet_page *page) {
    if (!page->block || page->block->user_count > 1) {
        df_parquet_release_block(page->block);
        page->block = df_parquet_share_block(df_allocate(sizeof(parquet_block)));
    }
    df_parquet_repay(&page->block->debt);
    page->block->bytes.size = 0;
    return &page->block->bytes;
}

/* The second version does not compress its levels. They go after the values here. */
static bool expand(parquet_pages *pages, const Header *header, df_str stored) {
    parquet_page *page = &pages->page;
    size_t repetition_bytes = (size_t)header->repetition_bytes, definition_bytes = (size_t)header->definition_bytes;
    size_t level_bytes = repetition_bytes + definition_bytes, size = (size_t)header->bytes - level_bytes;
    df_str packed = {stored.data + level_bytes, stored.size - level_bytes};
    const df_compression *compression = header->is_compressed && size ? pages->packing->compression : NULL;
    df_buffer *bytes = empty_block(page);
    if (!df_parquet_borrow(pages->allowance, &page->block->debt, (size_t)header->bytes))
        return df_parquet_fail_overdrawn(pages);
    size_t trusted = TRUSTED_BYTES + TRUSTED_GROWTH * packed.size;
    df_buffer_reserve(bytes, level_bytes + (size < trusted ? size : trusted));
    if (compression && df_expand(compression, packed, size, bytes) != DF_EXPANDED)
        return df_parquet_fail_damaged(pages, "a page cannot be decompressed");
    if (!compression && size) df_buffer_append(bytes, packed.data, packed.size);
    if (bytes->size != size) return df_parquet_fail_damaged(pages, "a page is not as long as its header says");
    df_buffer_append(bytes, stored.data, level_bytes);
    page->values = (df_str){bytes->data, size};
    page->repetitions = (df_str){bytes->data + size, repetition_bytes};
    page->definitions = (df_str){bytes->data + size + repetition_bytes, definition_bytes};
    return true;
}

static bool split_off_levels(parquet_pages *pages, int64_t encoding, df_str *levels) {
    df_cursor cursor = df_cursor_on(pages->page.values);
    if (encoding == PARQUET_BIT_PACKED)
        return df_parquet_refuse_column(pages, "has levels in the encoding BIT_PACKED, which is not supported");
    if (encoding != PARQUET_RLE || !df_parquet_take_sized(&cursor, levels))
        return df_parquet_fail_damaged(pages, "a page has no proper levels");
    pages->page.values = (df_str){cursor.next, df_cursor_left(&cursor)};
    return true;
}

static bool choose_packing(parquet_pages *pages) {
    int64_t number = chunk_of(pages)->codec;
    const parquet_packing *packing = pages->packing = df_parquet_packing(number);
    if (!packing) return df_parquet_refuse_column(pages, "has an unknown codec, number %" PRId64, number);
    if (packing->is_supported) return df_prepare_to_expand(packing->compression, &pages->status);
    return df_parquet_refuse_column(pages, "is compressed with %s; Snappy, gzip, zstd and LZ4 can be read",
                                    packing->name);
}

bool df_parquet_next_page(parquet_pages *pages) {
    if (!pages->packing && !choose_packing(pages)) return false;
    Header header;
    df_str stored = {0};
    do {
        if (!read_header(pages, &header) || !read_stored(pages, &header, &stored)) return false;
    } while (header.type == PARQUET_INDEX_PAGE);
    parquet_page *page = &pages->page;
    const parquet_node *leaf = pages->column->leaf;
    page->is_dictionary = header.type == PARQUET_DICTIONARY_PAGE;
    page->entry_count = (size_t)header.entry_count;
    page->encoding = header.encoding;
    if (!expand(pages, &header, stored)) return false;
    give_up_room(pages);
    if (header.type != PARQUET_DATA_PAGE) return true;
    return (!leaf->repetition || split_off_levels(pages, header.repetition_encoding, &page->repetitions)) &&
           (!leaf->definition || split_off_levels(pages, header.definition_encoding, &page->definitions));
}
