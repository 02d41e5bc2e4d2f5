/* Reads the sample with the proposed type and settings, through the calls that a job makes. */
#include <dflow/map.h>
#include <dflow/strings.h>

#include "compiler/infer/proposal.h"

enum { CHUNK_BYTES = 64 << 10, MOST_INDEXED_ROWS = 1000000 };

static size_t aligned(size_t size) { return (size + DF_ARENA_ALIGNMENT - 1) / DF_ARENA_ALIGNMENT * DF_ARENA_ALIGNMENT; }

/* No generated code sees these values, so their layout need not be C's. */
static const df_type *describe(df_arena *arena, const Shape *shape) {
    static const size_t sizes[DF_RECORD + 1] = {
        [DF_BOOL] = sizeof(bool),          [DF_INT] = sizeof(int64_t),      [DF_FLOAT] = sizeof(double),
        [DF_DECIMAL] = sizeof(df_decimal), [DF_STRING] = sizeof(df_str),    [DF_BYTES] = sizeof(df_str),
        [DF_TIMESTAMP] = sizeof(int64_t),  [DF_DURATION] = sizeof(int64_t), [DF_JSON] = sizeof(df_str),
        [DF_LIST] = sizeof(df_list),       [DF_MAP] = sizeof(df_map),
    };
    df_type *type = DF_NEW(arena, df_type);
    df_field *fields = DF_NEW_ARRAY(arena, df_field, shape->members.count);
    *type = (df_type){shape->kind, sizes[shape->kind], shape->scale, .fields = fields};
    if (shape->item) type->item = describe(arena, shape->item);
    vec_each (member, shape->members) {
        const df_type *member_type = describe(arena, member->shape);
        fields[type->field_count++] = (df_field){member->name, member_type, type->size};
        type->size += aligned(member_type->size);
    }
    if (!shape->is_optional) return type;
    df_type *optional = DF_NEW(arena, df_type);
    *optional = (df_type){DF_OPTIONAL, aligned(type->size + sizeof(bool)), .item = type};
    return optional;
}

static df_setting text_setting(df_arena *arena, const char *name, const char *text) {
    static const df_type string = {DF_STRING, .size = sizeof(df_str)};
    df_str *value = DF_NEW(arena, df_str);
    *value = df_str_from_text(arena, text);
    return (df_setting){name, &string, value};
}

static const void *configure(const Proposal *proposal) {
    static const df_type flag = {DF_BOOL, .size = sizeof(bool)};
    static const bool off = false;
    df_arena *arena = proposal->arena;
    Vec(df_setting) settings = {0};
    if (proposal->lacks_header) vec_push(arena, &settings, (df_setting){"header", &flag, &off});
    if (proposal->delimiter)
        vec_push(arena, &settings, text_setting(arena, "delimiter", (char[]){proposal->delimiter, '\0'}));
    if (proposal->time_format) vec_push(arena, &settings, text_setting(arena, "timeFormat", proposal->time_format));
    return proposal->format->configure(arena, (df_settings){settings.items, settings.count},
                                       describe(arena, proposal->row), proposal->status);
}

/* Frees the chunk. False if it has an unreadable record. */
static bool finish_chunk(const Sample *sample, df_chunk *chunk, uint64_t first_line, df_status *status) {
    const df_unreadable *first = (const df_unreadable *)chunk->unreadable.data;
    bool is_read = !chunk->unreadable.size || sample_fail(sample, first_line + first->line, first->reason, status);
    if (chunk->loan.memory) chunk->loan.give_back(chunk->loan.memory);
    df_buffer_free(&chunk->rows);
    df_buffer_free(&chunk->lines);
    df_buffer_free(&chunk->unreadable);
    df_arena_free(&chunk->arena);
    return is_read;
}

static bool try_indexed(const df_indexed_reading *calls, const void *codec, const Sample *sample, df_status *status) {
    df_input_summary summary;
    void *reader = calls->open(codec, sample_random_input(sample), 0, CHUNK_BYTES, &summary, status);
    if (!reader) return false;
    bool is_read = true;
    for (uint64_t row = 0; is_read && row < summary.row_count && row < MOST_INDEXED_ROWS;) {
        df_chunk chunk = {0};
        uint64_t end = calls->claim(reader, row);
        is_read = calls->read(reader, row, end - row, &chunk, status);
        is_read &= finish_chunk(sample, &chunk, row, status);
        row = end;
    }
    calls->close(reader);
    return is_read;
}

static bool try_text(const Proposal *proposal, const void *codec, const Sample *sample) {
    const df_format *format = proposal->format;
    df_preamble preamble;
    if (!sample_read_preamble(sample, format, codec, proposal->arena, &preamble, proposal->status)) return false;
    void *decoder = format->new_decoder(codec);
    size_t offset = preamble.bytes, wanted = CHUNK_BYTES;
    uint64_t line = preamble.lines;
    bool is_read = true;
    for (bool is_rest = false; is_read && !is_rest;) {
        size_t left = sample->text.size - offset;
        is_rest = left <= wanted;
        df_chunk chunk = {{sample->text.data + offset, is_rest ? left : wanted}, .last = is_rest && sample->is_whole};
        chunk.room = df_room_for(chunk.text.size, CHUNK_BYTES);
        format->decode(decoder, preamble.layout, &chunk);
        is_rest &= !chunk.is_full;
        is_read = finish_chunk(sample, &chunk, line, proposal->status);
        offset += chunk.consumed_bytes;
        line += chunk.consumed_lines;
        if (!chunk.consumed_bytes) wanted *= 2;
    }
    format->free_decoder(decoder);
    return is_read;
}

bool proposal_try(const Proposal *proposal, const Sample *sample) {
    const df_indexed_reading *indexed = proposal->format->indexed;
    const void *codec = configure(proposal);
    return codec &&
           (indexed ? try_indexed(indexed, codec, sample, proposal->status) : try_text(proposal, codec, sample));
}
