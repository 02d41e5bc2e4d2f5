/* A stream is two layers over the stored bytes: compression, then encoding. A layer looks at its first bytes to choose
 * a converter, and if it needs none, passes reads straight down. */
#include "runtime/connectors/input/byte_stream.h"

#include <string.h>

#include "runtime/connectors/input/converter.h"

enum { REFILL_BYTES = 128 << 10, USUAL_SIGNATURE_BYTES = 10, TAR_MARK_OFFSET = 257 };

typedef struct signature {
    const char *bytes; /* `?` stands for any byte. */
    size_t offset, size;
    df_converter *(*new_reader)(void);
    const char *encoding;
    const char *unsupported;
} signature;

#define STARTS(literal) .bytes = (literal), .size = sizeof(literal) - 1

static const signature compressions[] = {
    {STARTS("\x1f\x8b"), .new_reader = df_gzip_reader},
    {STARTS("\x28\xb5\x2f\xfd"), .new_reader = df_zstd_reader},
    {STARTS("\x50\x2a\x4d\x18"), .new_reader = df_zstd_reader}, /* A skippable frame, which pzstd writes first. */
    {STARTS("BZh?1AY&SY"), .unsupported = "compressed with bzip2"},
    {STARTS("\xfd\x37zXZ\0"), .unsupported = "compressed with xz"},
    {STARTS("\x04\x22\x4d\x18"), .unsupported = "compressed with lz4"},
    {STARTS("PK\x03\x04"), .unsupported = "a zip archive or an Excel workbook"},
    {0},
};

/* What is left once the compression is undone. A byte order mark wins over the encoding that the user named. */
static const signature contents[] = {
    {STARTS("\xef\xbb\xbf")},
    {STARTS("\xff\xfe\0\0"), .encoding = "UTF-32"},
    {STARTS("\0\0\xfe\xff"), .encoding = "UTF-32"},
    {STARTS("\xff\xfe"), .encoding = "UTF-16"},
    {STARTS("\xfe\xff"), .encoding = "UTF-16"},
    {STARTS("\x1f\x8b"), .unsupported = "compressed twice"},
    {STARTS("\x28\xb5\x2f\xfd"), .unsupported = "compressed twice"},
    {STARTS("PAR1\x15"), .unsupported = "a Parquet file, which needs `parquet()`"},
    {STARTS("ustar\0"), .offset = TAR_MARK_OFFSET, .unsupported = "a tar archive"},
    {STARTS("ustar  \0"), .offset = TAR_MARK_OFFSET, .unsupported = "a tar archive"},
    {0},
};

/* Bytes that wait their turn. */
typedef struct backlog {
    df_buffer buffer;
    size_t taken;
} backlog;

typedef struct layer {
    struct layer *below;         /* NULL for the stored bytes. */
    const signature *signatures; /* NULL once it has chosen. */
    df_converter *converter;
    backlog input, output;
    bool input_ended;
} layer;

struct df_byte_stream {
    df_stored_input stored;
    layer compression, encoding;
};

static df_read_outcome read_layer(df_byte_stream *stream, layer *self, df_buffer *text, size_t most, df_status *status);

static size_t backlog_size(const backlog *waiting) { return waiting->buffer.size - waiting->taken; }

static df_read_outcome take_backlog(backlog *waiting, df_buffer *text, size_t most) {
    size_t size = backlog_size(waiting) < most ? backlog_size(waiting) : most;
    df_buffer_append(text, waiting->buffer.data + waiting->taken, size);
    waiting->taken += size;
    return DF_READ_SOME;
}

static void drop_taken(backlog *waiting) {
    if (!waiting->taken) return;
    memmove(waiting->buffer.data, waiting->buffer.data + waiting->taken, backlog_size(waiting));
    waiting->buffer.size -= waiting->taken;
    waiting->taken = 0;
}

/* The end is remembered, since a terminal reports it only once. */
static df_read_outcome read_below(df_byte_stream *stream, layer *self, df_buffer *bytes, size_t most,
                                  df_status *status) {
    if (self->input_ended) return DF_READ_ENDED;
    df_read_outcome outcome = self->below ? read_layer(stream, self->below, bytes, most, status)
                                          : df_stored_read(&stream->stored, bytes, most, status);
    self->input_ended = outcome == DF_READ_ENDED;
    return outcome;
}

/* DF_READ_SOME if there is news for the layer: more input, or that there will be none. */
static df_read_outcome refill(df_byte_stream *stream, layer *self, size_t most, df_status *status) {
    drop_taken(&self->input);
    df_read_outcome outcome = read_below(stream, self, &self->input.buffer, most, status);
    return outcome == DF_READ_ENDED ? DF_READ_SOME : outcome;
}

static bool could_start(const signature *wanted, const df_buffer *bytes) {
    for (size_t i = 0; i < wanted->size && wanted->offset + i < bytes->size; i++)
        if (wanted->bytes[i] != '?' && wanted->bytes[i] != bytes->data[wanted->offset + i]) return false;
    return true;
}

static bool adopt(layer *self, const signature *found, const char *name, df_status *status) {
    if (found->unsupported)
        return df_fail(status, DF_BAD_DATA, "%s is %s; only plain text, gzip and zstd can be read", name,
                       found->unsupported);
    if (self->converter) self->converter->free(self->converter);
    self->converter = found->new_reader ? found->new_reader() : NULL;
    return !found->encoding || (self->converter = df_transcoder(found->encoding, status));
}

/* Waits for more bytes only while those so far could start a signature, so a short first line is not held back. For
 * the same reason, one that lies further in is looked for only in a file. */
static df_read_outcome choose_converter(df_byte_stream *stream, layer *self, df_status *status) {
    const df_buffer *first = &self->input.buffer;
    for (const signature *each = self->signatures; each->size; each++) {
        if (each->offset && !stream->stored.is_regular) continue;
        size_t end = each->offset + each->size;
        while (first->size < end && !self->input_ended && could_start(each, first)) {
            df_read_outcome outcome = refill(stream, self, each->offset + USUAL_SIGNATURE_BYTES, status);
            if (outcome != DF_READ_SOME) return outcome;
        }
        if (first->size < end || !could_start(each, first)) continue;
        if (!adopt(self, each, stream->stored.name, status)) return DF_READ_FAILED;
        break;
    }
    self->signatures = NULL;
    return DF_READ_SOME;
}

static df_read_outcome convert(df_byte_stream *stream, layer *self, df_buffer *text, size_t most, df_status *status) {
    for (;;) {
        const char *end = df_buffer_reserve(&self->input.buffer, 0);
        const char *start = end - backlog_size(&self->input);
        char *room = df_buffer_reserve(text, most);
        df_flow flow = {start, end, room, room + most, self->input_ended, stream->stored.name};
        if (!self->converter->convert(self->converter, &flow, status)) return DF_READ_FAILED;
        self->input.taken += (size_t)(flow.input - start);
        text->size += (size_t)(flow.output - room);
        if (flow.output != room) return DF_READ_SOME;
        if (flow.input != start) continue;
        if (self->input_ended) return DF_READ_ENDED;
        df_read_outcome outcome = refill(stream, self, REFILL_BYTES, status);
        if (outcome != DF_READ_SOME) return outcome;
    }
}

/* Appends from 1 to `most` bytes if it returns DF_READ_SOME. */
static df_read_outcome read_layer(df_byte_stream *stream, layer *self, df_buffer *text, size_t most,
                                  df_status *status) {
    df_read_outcome outcome = self->signatures ? choose_converter(stream, self, status) : DF_READ_SOME;
    if (outcome != DF_READ_SOME) return outcome;
    if (!self->converter)
        return backlog_size(&self->input) ? take_backlog(&self->input, text, most)
                                          : read_below(stream, self, text, most, status);
    if (!backlog_size(&self->output)) {
        if (most >= DF_LEAST_ROOM) return convert(stream, self, text, most, status);
        drop_taken(&self->output);
        outcome = convert(stream, self, &self->output.buffer, DF_LEAST_ROOM, status);
    }
    return outcome == DF_READ_SOME ? take_backlog(&self->output, text, most) : outcome;
}

df_read_outcome df_byte_stream_read(df_byte_stream *stream, df_buffer *text, size_t most, df_status *status) {
    size_t start = text->size, end = start + most;
    df_read_outcome outcome = DF_READ_SOME;
    while (outcome == DF_READ_SOME && text->size < end)
        outcome = read_layer(stream, &stream->encoding, text, end - text->size, status);
    return outcome != DF_READ_FAILED && text->size > start ? DF_READ_SOME : outcome;
}

static bool choose_early(df_byte_stream *stream, layer *self, df_status *status) {
    return !self->signatures || choose_converter(stream, self, status) != DF_READ_FAILED;
}

static bool set_up(df_byte_stream *stream, const char *encoding, df_status *status) {
    stream->compression.signatures = compressions;
    stream->encoding.below = &stream->compression;
    if (encoding && !df_encoding_is_utf8(encoding)) {
        stream->encoding.converter = df_transcoder(encoding, status);
        if (!stream->encoding.converter) return false;
    }
    /* Whether a regular file is seekable is known from the start. */
    return !stream->stored.is_regular ||
           (choose_early(stream, &stream->compression, status) && choose_early(stream, &stream->encoding, status));
}

static df_byte_stream *open_over(df_stored_input stored, const signature *marks, const char *encoding,
                                 df_status *status) {
    df_byte_stream *stream = df_allocate(sizeof *stream);
    stream->stored = stored;
    stream->encoding.signatures = marks;
    if (set_up(stream, encoding, status)) return stream;
    df_byte_stream_close(stream);
    return NULL;
}

df_byte_stream *df_byte_stream_over(df_stored_input stored, const char *encoding, df_status *status) {
    return open_over(stored, contents, encoding, status);
}

df_byte_stream *df_byte_stream_over_binary(df_stored_input stored, df_status *status) {
    return open_over(stored, NULL, NULL, status);
}

static void free_layer(layer *self) {
    if (self->converter) self->converter->free(self->converter);
    df_buffer_free(&self->input.buffer);
    df_buffer_free(&self->output.buffer);
}

void df_byte_stream_close(df_byte_stream *stream) {
    if (!stream) return;
    free_layer(&stream->encoding);
    free_layer(&stream->compression);
    df_stored_close(&stream->stored);
    df_free(stream);
}

double df_byte_stream_share_read(const df_byte_stream *stream) {
    const df_stored_input *stored = &stream->stored;
    return stored->offset >= stored->size ? stored->size > 0 : (double)stored->offset / (double)stored->size;
}

df_wait df_byte_stream_wait(const df_byte_stream *stream, int64_t now) { return df_stored_wait(&stream->stored, now); }

bool df_byte_stream_is_seekable(const df_byte_stream *stream, uint64_t *size) {
    const df_stored_input *stored = &stream->stored;
    *size = stored->size;
    bool hides_size = !stored->size && stored->offset; /* As the files of /proc do. */
    return stored->is_regular && !hides_size && !stream->compression.converter && !stream->encoding.converter;
}

bool df_byte_stream_read_at(const df_byte_stream *stream, df_buffer *text, uint64_t offset, size_t size,
                            df_status *status) {
    return df_stored_read_at(&stream->stored, text, offset, size, status);
}
