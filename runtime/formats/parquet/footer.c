#include "runtime/formats/parquet/footer.h"

#include <string.h>

#include <dflow/stamp.h>

#include "runtime/base/checksum.h"
#include "runtime/formats/parquet/durations.h"
#include "runtime/formats/style.h"

enum {
    TAIL_BYTES = sizeof(uint32_t) + PARQUET_MAGIC_BYTES,
    FIRST_LOOK_BYTES = 64 << 10,
    MOST_FOOTER_BYTES = 256 << 20
};
#define MOST_ROWS (INT64_C(1) << (DF_PLACE_COUNT_BITS - 1))
#define ENCRYPTED_MAGIC "PARE"

typedef struct Parser {
    df_arena *arena;
    const df_random_input *input;
    df_status *status;
    parquet_footer *footer;
    thrift_reader reader;
    uint64_t data_end;
    parquet_schema schema;
    int64_t row_count;
    thrift_reader groups; /* At their list, which can be read only once there is a plan. */
} Parser;

static bool refuse(const Parser *parser, const char *problem) {
    return df_fail(parser->status, DF_BAD_DATA, "%s %s", parser->input->name, problem);
}

static bool fail_damaged(const Parser *parser) { return refuse(parser, "has a damaged Parquet footer"); }

static bool read_last(Parser *parser, uint64_t size, df_buffer *bytes) {
    const df_random_input *input = parser->input;
    bytes->size = 0;
    return input->read(input->source, bytes, input->size - size, size, parser->status);
}

static bool refuse_ending(Parser *parser, df_buffer *bytes) {
    const df_random_input *input = parser->input;
    bool has_start = input->size >= PARQUET_MAGIC_BYTES;
    bytes->size = 0;
    if (has_start && !input->read(input->source, bytes, 0, PARQUET_MAGIC_BYTES, parser->status)) return false;
    return refuse(parser, has_start && memcmp(bytes->data, PARQUET_MAGIC, PARQUET_MAGIC_BYTES) == 0
                              ? "has no Parquet footer, so it was cut short or is still being written"
                              : "is not a Parquet file, which starts and ends with \"" PARQUET_MAGIC "\"");
}

static bool fetch(Parser *parser, df_buffer *bytes) {
    uint64_t file_size = parser->input->size;
    if (file_size < PARQUET_MAGIC_BYTES + TAIL_BYTES) return refuse_ending(parser, bytes);
    if (!read_last(parser, file_size < FIRST_LOOK_BYTES ? file_size : FIRST_LOOK_BYTES, bytes)) return false;
    const char *magic = bytes->data + bytes->size - PARQUET_MAGIC_BYTES;
    if (memcmp(magic, ENCRYPTED_MAGIC, PARQUET_MAGIC_BYTES) == 0)
        return refuse(parser, "is encrypted, which is not supported");
    if (memcmp(magic, PARQUET_MAGIC, PARQUET_MAGIC_BYTES) != 0) return refuse_ending(parser, bytes);

    size_t size = (uint32_t)df_load64(magic - sizeof(uint32_t));
    if (size > file_size - PARQUET_MAGIC_BYTES - TAIL_BYTES) return fail_damaged(parser);
    if (size > MOST_FOOTER_BYTES) return refuse(parser, "has a footer that is longer than the limit of 256 MiB");
    if (size + TAIL_BYTES > bytes->size && !read_last(parser, size + TAIL_BYTES, bytes)) return false;
    df_str footer = {bytes->data + bytes->size - TAIL_BYTES - size, size};
    parser->reader.bytes = df_cursor_on(footer);
    parser->data_end = file_size - TAIL_BYTES - size;
    parser->footer->summary.checksum = df_checksum(0, footer.data, footer.size);
    return true;
}

static void read_notes(Parser *parser, thrift_field list) {
    thrift_reader *reader = &parser->reader;
    for (size_t left = df_thrift_structs(reader, list); left; left--) {
        df_str key = DF_STR(""), value = DF_STR("");
        THRIFT_EACH_FIELD (field, reader) {
            if (field.id == NOTE_KEY || field.id == NOTE_VALUE)
                *(field.id == NOTE_KEY ? &key : &value) = df_thrift_binary(reader, field);
            else
                df_thrift_skip(reader, field);
        }
        df_parquet_find_durations(&parser->schema, key, value);
    }
}

static bool read_outline(Parser *parser) {
    thrift_reader *reader = &parser->reader;
    THRIFT_EACH_FIELD (field, reader) {
        if (field.id == FILE_GROUPS && field.kind == THRIFT_LIST) parser->groups = *reader;
        switch (field.id) {
        case FILE_SCHEMA:
            if (!df_parquet_read_schema(parser->arena, reader, field, &parser->schema)) return fail_damaged(parser);
            break;
        case FILE_ROWS: parser->row_count = df_thrift_int(reader, field); break;
        case FILE_NOTES: read_notes(parser, field); break;
        default: df_thrift_skip(reader, field);
        }
    }
    return (!reader->has_failed && parser->schema.root && parser->groups.bytes.next) || fail_damaged(parser);
}

static void read_column(thrift_reader *reader, const parquet_node *leaf, parquet_chunk *chunk) {
    uint64_t dictionary_offset = 0;
    THRIFT_EACH_FIELD (field, reader) {
        switch (field.id) {
        case COLUMN_TYPE: reader->has_failed |= df_thrift_int(reader, field) != leaf->physical; break;
        case COLUMN_CODEC: chunk->codec = df_thrift_int(reader, field); break;
        case COLUMN_ENTRIES: chunk->entry_count = (uint64_t)df_thrift_int(reader, field); break;
        case COLUMN_BYTES: chunk->bytes = (uint64_t)df_thrift_int(reader, field); break;
        case COLUMN_STORED_BYTES: chunk->stored_bytes = (uint64_t)df_thrift_int(reader, field); break;
        case COLUMN_DATA_OFFSET: chunk->offset = (uint64_t)df_thrift_int(reader, field); break;
        case COLUMN_DICTIONARY_OFFSET: dictionary_offset = (uint64_t)df_thrift_int(reader, field); break;
        default: df_thrift_skip(reader, field);
        }
    }
    if (dictionary_offset && dictionary_offset < chunk->offset) chunk->offset = dictionary_offset;
}

static bool read_chunk(Parser *parser, const parquet_column *column, parquet_chunk *chunk) {
    thrift_reader *reader = &parser->groups;
    THRIFT_EACH_FIELD (field, reader) {
        bool is_elsewhere = field.id == CHUNK_FILE && df_thrift_binary(reader, field).size;
        if (is_elsewhere || field.id == CHUNK_ENCRYPTION)
            return refuse(parser, df_arena_printf(parser->arena, "has the column `%s` %s, which is not supported",
                                                  column->path, is_elsewhere ? "in another file" : "encrypted"));
        if (field.id == CHUNK_COLUMN && df_thrift_enter(reader, field))
            read_column(reader, column->leaf, chunk);
        else if (field.id != CHUNK_FILE)
            df_thrift_skip(reader, field);
    }
    return true;
}

static bool read_chunks(Parser *parser, thrift_field list, parquet_group *group) {
    const parquet_plan *plan = &parser->footer->plan;
    thrift_reader *reader = &parser->groups;
    if (df_thrift_structs(reader, list) != parser->schema.leaf_count) return fail_damaged(parser);
    group->chunks = DF_NEW_ARRAY(parser->arena, parquet_chunk, plan->column_count);
    for (size_t leaf = 0; leaf < parser->schema.leaf_count; leaf++) {
        const parquet_column *column = plan->of_leaf[leaf];
        if (!column)
            df_thrift_skip(reader, (thrift_field){.kind = THRIFT_STRUCT});
        else if (!read_chunk(parser, column, &group->chunks[column->number]))
            return false;
    }
    return true;
}

static bool is_sound(const Parser *parser, const parquet_group *group) {
    const parquet_plan *plan = &parser->footer->plan;
    if (!group->chunks || group->row_count > MOST_ROWS - group->first_row) return false;
    for (size_t i = 0; group->row_count && i < plan->column_count; i++) {
        const parquet_chunk *chunk = &group->chunks[i];
        if (chunk->offset < PARQUET_MAGIC_BYTES || chunk->offset > parser->data_end ||
            chunk->stored_bytes > parser->data_end - chunk->offset || chunk->bytes > INT64_MAX ||
            chunk->entry_count < group->row_count ||
            chunk->entry_count > (plan->columns[i]->leaf->repetition ? MOST_ROWS : group->row_count))
            return false;
    }
    return true;
}

static bool read_groups(Parser *parser) {
    static const df_type group_type = {DF_RECORD, .size = sizeof(parquet_group)};
    parquet_footer *footer = parser->footer;
    thrift_reader *reader = &parser->groups;
    size_t count = df_thrift_structs(reader, (thrift_field){.kind = THRIFT_LIST});
    for (size_t number = 1; number <= count; number++) {
        parquet_group group = {number, .first_row = footer->summary.row_count};
        THRIFT_EACH_FIELD (field, reader) {
            if (field.id == GROUP_ROWS)
                group.row_count = (uint64_t)df_thrift_int(reader, field);
            else if (field.id != GROUP_COLUMNS)
                df_thrift_skip(reader, field);
            else if (!read_chunks(parser, field, &group))
                return false;
        }
        if (reader->has_failed || !is_sound(parser, &group)) return fail_damaged(parser);
        footer->summary.row_count += group.row_count;
        if (group.row_count) *(parquet_group *)df_list_push(parser->arena, &footer->groups, &group_type) = group;
    }
    return (!reader->has_failed && footer->summary.row_count == (uint64_t)parser->row_count) || fail_damaged(parser);
}

static bool make_plan(Parser *parser, const df_type *row) {
    df_reading reading = {.style = &df_plain_style, .arena = parser->arena};
    return df_parquet_plan(&reading, &parser->schema, parser->input->name, row, &parser->footer->plan) ||
           df_fail(parser->status, DF_BAD_DATA, "%s: %s", parser->input->name, df_reading_reason(&reading));
}

bool df_parquet_read_footer(df_arena *arena, const df_random_input *input, const df_type *row, parquet_footer *footer,
                            df_status *status) {
    *footer = (parquet_footer){0};
    Parser parser = {arena, input, status, .footer = footer};
    df_buffer bytes = {0};
    bool is_read = fetch(&parser, &bytes) && read_outline(&parser) && make_plan(&parser, row) && read_groups(&parser);
    df_buffer_free(&bytes);
    return is_read;
}

bool df_parquet_read_file_schema(df_arena *arena, const df_random_input *input, parquet_schema *schema,
                                 df_status *status) {
    parquet_footer footer = {0};
    Parser parser = {arena, input, status, .footer = &footer};
    df_buffer bytes = {0};
    bool is_read = fetch(&parser, &bytes) && read_outline(&parser);
    df_buffer_free(&bytes);
    *schema = parser.schema;
    return is_read;
}
