#include "compiler/infer/sample.h"

#include <poll.h>
#include <string.h>

#include <dflow/strings.h>

#include "runtime/connectors/input/byte_stream.h"
#include "runtime/formats/parquet/numbers.h"

enum { SAMPLE_BYTES = SAMPLE_MIB << 20, READ_BYTES = 1 << 20, POLL_MILLISECONDS = 10 };

static bool open_stored(const Sample *sample, df_stored_input *stored, df_status *status) {
    if (!sample->spool) return df_stored_open(stored, sample->path, status);
    df_stored_open_spool(stored, sample->spool);
    return true;
}

bool sample_open(Sample *sample, const char *path, df_status *status) {
    *sample = (Sample){.path = path, .is_whole = true};
    if (df_is_read_once(path) && !(sample->spool = df_spool_open(path, status))) return false;
    sample->is_open = open_stored(sample, &sample->stored, status);
    return sample->is_open;
}

void sample_close(Sample *sample) {
    if (sample->is_open) df_stored_close(&sample->stored);
    if (sample->spool) df_spool_close(sample->spool);
    df_buffer_free(&sample->storage);
}

static bool read_at(const void *stored, df_buffer *bytes, uint64_t offset, size_t size, df_status *status) {
    return df_stored_read_at(stored, bytes, offset, size, status);
}

df_random_input sample_random_input(const Sample *sample) {
    return (df_random_input){sample->stored.name, sample->stored.size, READ_BYTES, read_at, &sample->stored};
}

/* The byte after the mark tells it from text that starts the same. */
bool sample_is_parquet(const Sample *sample) {
    df_buffer start = {0};
    df_status ignored = {0};
    bool is_parquet = sample->stored.is_regular &&
                      read_at(&sample->stored, &start, 0, PARQUET_MAGIC_BYTES + 1, &ignored) &&
                      memcmp(start.data, PARQUET_MAGIC "\x15", PARQUET_MAGIC_BYTES + 1) == 0;
    df_status_clear(&ignored);
    df_buffer_free(&start);
    return is_parquet;
}

bool sample_load(Sample *sample, const char *encoding, df_status *status) {
    df_stored_input stored;
    if (!open_stored(sample, &stored, status)) return false;
    df_byte_stream *stream = df_byte_stream_over(stored, encoding, status);
    if (!stream) return false;
    df_buffer *text = &sample->storage;
    text->size = 0;
    df_read_outcome outcome = DF_READ_SOME;
    while (outcome != DF_READ_ENDED && outcome != DF_READ_FAILED && text->size < SAMPLE_BYTES) {
        if (outcome == DF_READ_WOULD_BLOCK)
            poll(&(struct pollfd){df_byte_stream_wait(stream, 0).descriptor, .events = POLLIN}, 1, POLL_MILLISECONDS);
        outcome = df_byte_stream_read(stream, text, READ_BYTES, status);
    }
    df_byte_stream_close(stream);
    memset(df_buffer_reserve(text, 0), 0, DF_PADDING);
    sample->text = (df_str){text->data, text->size};
    sample->is_whole = outcome == DF_READ_ENDED;
    sample->encoding = encoding;
    return outcome != DF_READ_FAILED;
}

bool sample_fail(const Sample *sample, uint64_t line, df_str reason, df_status *status) {
    return df_fail(status, DF_BAD_DATA, "%s:%llu: %.*s", sample->stored.name, (unsigned long long)line + 1,
                   (int)reason.size, reason.data);
}

bool sample_read_preamble(const Sample *sample, const df_format *format, const void *codec, df_arena *arena,
                          df_preamble *preamble, df_status *status) {
    df_status failure = {0};
    *preamble = (df_preamble){0};
    bool is_read = format->read_preamble(codec, arena, sample->text, sample->is_whole, preamble, &failure);
    if (is_read && preamble->layout) return true;
    const char *reason = failure.message ? failure.message : "the sample ends before its first record";
    sample_fail(sample, preamble->lines, df_str_from_text(arena, reason), status);
    df_status_clear(&failure);
    return false;
}

df_str sample_unmarked_text(const Sample *sample) {
    df_str mark = DF_STR("\xef\xbb\xbf"), text = sample->text;
    return df_str_starts_with(NULL, text, mark) ? (df_str){text.data + mark.size, text.size - mark.size} : text;
}
