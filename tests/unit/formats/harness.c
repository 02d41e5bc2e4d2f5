#include "tests/unit/formats/harness.h"

#include <assert.h>
#include <dflow/hash.h>
#include <dflow/json.h>
#include <dflow/map.h>
#include <string.h>

#include "tests/unit/unit.h"

enum { MOST_FIELDS = 16 };

uint32_t random_below(uint64_t *seed, uint32_t limit) { return (uint32_t)(df_hash_int((int64_t)++ * seed) % limit); }

static size_t alignment_of(const df_type *type) {
    if (type->kind == DF_OPTIONAL) return alignment_of(type->item);
    size_t alignment = type->kind == DF_RECORD || type->kind == DF_BOOL ? 1 : type->kind == DF_DECIMAL ? 16 : 8;
    for (size_t i = 0; i < type->field_count; i++)
        if (alignment_of(type->fields[i].type) > alignment) alignment = alignment_of(type->fields[i].type);
    return alignment;
}

static size_t align(size_t size, const df_type *type) { return (size + alignment_of(type) - 1) & -alignment_of(type); }

static const df_type *parse_type(df_arena *arena, const char **next);

static void parse_fields(df_arena *arena, const char **next, df_type *record, bool are_named) {
    df_field *fields = DF_NEW_ARRAY(arena, df_field, MOST_FIELDS);
    *record = (df_type){.kind = DF_RECORD, .fields = fields};
    do {
        df_field *field = &fields[record->field_count++];
        const char *entry_name = field == fields ? "key" : "value";
        field->name =
            df_str_from_text(arena, are_named ? df_arena_text(arena, *next, strcspn(*next, ":")) : entry_name);
        if (are_named) *next += field->name.size + 1;
        field->type = parse_type(arena, next);
        field->offset = align(record->size, field->type);
        record->size = field->offset + field->type->size;
    } while (*(*next)++ == ',');
    record->size = align(record->size, record);
}

static const df_type *parse_type(df_arena *arena, const char **next) {
    static const char letters[] = "bifdsytuj";
    static const size_t sizes[] = {1, 8, 8, 16, 16, 16, 8, 8, 16};
    df_type *type = DF_NEW(arena, df_type), *other = DF_NEW(arena, df_type);
    char first = *(*next)++;
    if (first == '{') {
        parse_fields(arena, next, type, true);
    } else if (first == '<') {
        parse_fields(arena, next, other, false);
        *type = (df_type){.kind = DF_MAP, .size = sizeof(df_map), .item = other};
    } else if (first == '[') {
        *type = (df_type){.kind = DF_LIST, .size = sizeof(df_list), .item = parse_type(arena, next)};
        ++*next;
    } else {
        df_kind kind = (df_kind)(strchr(letters, first) - letters);
        assert(kind < DF_OPTIONAL);
        *type = (df_type){.kind = kind, .size = sizes[kind], .scale = 2};
    }
    if (**next != '?') return type;
    ++*next;
    df_type *optional = DF_NEW(arena, df_type);
    *optional = (df_type){.kind = DF_OPTIONAL, .size = align(type->size + 1, type), .item = type};
    return optional;
}

const df_type *describe(df_arena *arena, const char *type) { return parse_type(arena, &type); }

df_setting text_setting(df_arena *arena, const char *name, const char *text) {
    df_str *value = DF_NEW(arena, df_str);
    *value = df_str_from_text(arena, text);
    return (df_setting){name, describe(arena, "s"), value};
}

df_setting flag_setting(const char *name, bool value) {
    static const df_type type = {.kind = DF_BOOL, .size = 1};
    static const bool values[] = {false, true};
    return (df_setting){name, &type, &values[value]};
}

const void *configure_reader(df_arena *arena, const Reader *reader, df_status *status) {
    df_settings settings = {reader->settings, 0};
    while (settings.count < DF_COUNT(reader->settings) && reader->settings[settings.count].name) settings.count++;
    return reader->format->configure(arena, settings, describe(arena, reader->row), status);
}

typedef struct Job {
    const df_format *format;
    const df_type *row;
    Path path;
    void *decoder;
    df_preamble preamble;
    uint32_t line;
    df_buffer transcript;
    bool failed;
} Job;

df_str isolate(df_str text) {
    static const char noise[] = "\n\"1,}-";
    char *copy = df_allocate(text.size + DF_PADDING);
    memcpy(copy, text.data, text.size);
    memset(copy + text.size, noise[text.size % (sizeof noise - 1)], DF_PADDING);
    return (df_str){copy, text.size};
}

void free_chunk(df_chunk *chunk) {
    df_buffer_free(&chunk->rows);
    df_buffer_free(&chunk->lines);
    df_buffer_free(&chunk->deletes);
    df_buffer_free(&chunk->unreadable);
    df_arena_free(&chunk->arena);
}

static void note_unreadable(Job *job, const df_unreadable *record) {
    df_buffer_printf(&job->transcript, "%u %s %.*s", job->line + record->line, record->fatal ? "!!" : "!",
                     (int)record->reason.size, record->reason.data);
    assert_true(df_utf8_valid(record->reason));
    if (!record->fatal) df_buffer_printf(&job->transcript, " <%.*s>", (int)record->raw.size, record->raw.data);
    df_buffer_append_text(&job->transcript, "\n");
    job->failed = record->fatal;
}

static void note_chunk(Job *job, const df_chunk *chunk, df_buffer *rows) {
    for (size_t i = 0; i < chunk->row_count; i++) {
        df_buffer_printf(rows, "%u ", job->line + ((const uint32_t *)chunk->lines.data)[i]);
        df_json_write(rows, job->row, chunk->rows.data + i * job->row->size);
        df_buffer_append_text(rows, "\n");
    }
    for (size_t at = 0; at < chunk->unreadable.size; at += sizeof(df_unreadable))
        note_unreadable(job, (const df_unreadable *)(chunk->unreadable.data + at));
    job->line += chunk->consumed_lines;
}

static size_t decode_chunk(Job *job, df_str text, bool last, df_buffer *rows) {
    df_chunk chunk = {.text = isolate(text), .last = last, .keeps_unreadable = true};
    if (job->path == BY_CELLS && job->format == &df_format_csv)
        df_csv_decode(job->decoder, job->preamble.layout, &chunk, df_convert_described);
    else if (job->path == BY_CELLS && job->format == &df_format_json && job->row->kind == DF_RECORD)
        df_json_decode(job->decoder, job->preamble.layout, &chunk, df_convert_described);
    else
        job->format->decode(job->decoder, job->preamble.layout, &chunk);
    note_chunk(job, &chunk, rows);
    assert_true(!last || job->failed || chunk.consumed_bytes == text.size);
    df_free((void *)chunk.text.data);
    free_chunk(&chunk);
    return chunk.consumed_bytes;
}

static void read_preamble(Job *job, const void *codec, df_arena *arena, df_str text, size_t step) {
    df_status status = {0};
    for (size_t size = step; !job->preamble.layout && !job->failed; size += step) {
        df_str start = isolate((df_str){text.data, size < text.size ? size : text.size});
        job->failed = !job->format->read_preamble(codec, arena, start, size > text.size, &job->preamble, &status);
        assert_true(size <= text.size || job->failed || job->preamble.layout);
        df_free((void *)start.data);
    }
    job->line = job->preamble.lines + 1;
    if (job->failed) df_buffer_printf(&job->transcript, "%u !! %s\n", job->line, status.message);
    df_status_clear(&status);
}

const char *transcribe(df_arena *arena, const Reader *reader, df_str text, Path path, size_t step) {
    df_status status = {0};
    const void *codec = configure_reader(arena, reader, &status);
    assert_non_null(codec);
    Job job = {reader->format, describe(arena, reader->row), path, .decoder = reader->format->new_decoder(codec)};
    df_buffer rows = {0};
    read_preamble(&job, codec, arena, text, step);
    for (size_t start = job.preamble.bytes, end = start; !job.failed && end <= text.size;) {
        end += step;
        df_str chunk = {text.data + start, (end < text.size ? end : text.size) - start};
        start += decode_chunk(&job, chunk, end > text.size, &rows);
    }
    df_buffer_append(&rows, job.transcript.data, job.transcript.size);
    const char *transcript = df_arena_text(arena, rows.data, rows.size);
    reader->format->free_decoder(job.decoder);
    df_buffer_free(&job.transcript);
    df_buffer_free(&rows);
    return transcript;
}

const char *transcribe_every_way(df_arena *arena, const Reader *reader, df_str text) {
    const char *expected = transcribe(arena, reader, text, BY_FULL_RULES, text.size + 1);
    df_arena scratch = {0};
    for (size_t step = text.size + 1; step > text.size / 256; step = step > 256 ? step / 2 : step - 1) {
        for (Path path = BY_FULL_RULES; path <= BY_CELLS; path++) {
            const char *found = transcribe(&scratch, reader, text, path, step);
            if (strcmp(found, expected) != 0)
                fail_msg("path %d, cut every %zu bytes of\n%.*s\ngives\n%s\nrather than\n%s", path, step,
                         (int)(text.size < 2000 ? text.size : 2000), text.data, found, expected);
            df_arena_reset(&scratch);
        }
    }
    df_arena_free(&scratch);
    return expected;
}

static bool fits(const char *pattern, const char *text) {
    for (; *pattern != '*'; pattern++, text++)
        if (*pattern != *text || !*text) return *pattern == *text;
    return fits(pattern + 1, text) || (*text && *text != '\n' && fits(pattern, text + 1));
}

void assert_reads(const Reader *reader, df_str text, const char *expected) {
    df_arena arena = {0};
    const char *found = transcribe_every_way(&arena, reader, text);
    if (!fits(expected, found))
        fail_msg("%.*s\ngives\n%s\nrather than\n%s", (int)text.size, text.data, found, expected);
    df_arena_free(&arena);
}

void assert_doubts(const Reader *reader, df_str text, const char *expected) {
    df_arena arena = {0};
    df_status status = {0};
    df_preamble preamble;
    const void *codec = configure_reader(&arena, reader, &status);
    assert_true(reader->format->read_preamble(codec, &arena, text, true, &preamble, &status));
    const char *found = "";
    for (size_t i = 0; i < preamble.doubt_count; i++)
        found = df_arena_printf(&arena, "%s%u %s\n", found, preamble.doubts[i].line + 1, preamble.doubts[i].text);
    if (!fits(expected, found))
        fail_msg("%.*s\nraises\n%s\nrather than\n%s", (int)text.size, text.data, found, expected);
    df_arena_free(&arena);
}
