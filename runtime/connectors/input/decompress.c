#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "runtime/connectors/input/converter.h"

enum { GZIP_ONLY = 16, MOST_ZLIB_BYTES = 1 << 30 };

typedef struct gzip_reader {
    df_converter converter;
    z_stream stream;
    bool in_member;
} gzip_reader;

typedef struct zstd_reader {
    df_converter converter;
    ZSTD_DCtx *context;
    bool in_frame, may_hold_output;
} zstd_reader;

static bool damaged(const df_flow *flow, const char *format, const char *detail, df_status *status) {
    return df_fail(status, DF_BAD_DATA, "%s: the %s data is damaged (%s)", flow->name, format, detail);
}

static bool truncated(const df_flow *flow, const char *format, df_status *status) {
    return df_fail(status, DF_BAD_DATA, "%s: the %s data ends too early, so it is truncated", flow->name, format);
}

static unsigned zlib_size(ptrdiff_t size) { return size < MOST_ZLIB_BYTES ? (unsigned)size : MOST_ZLIB_BYTES; }

static bool read_gzip(df_converter *converter, df_flow *flow, df_status *status) {
    gzip_reader *reader = (gzip_reader *)converter;
    z_stream *stream = &reader->stream;
    if (!reader->in_member) {
        while (flow->input != flow->input_end && !*flow->input) flow->input++; /* Block devices pad with zeros. */
        if (flow->input == flow->input_end) return true;
        inflateReset(stream);
    }
    stream->next_in = (const Bytef *)flow->input;
    stream->avail_in = zlib_size(flow->input_end - flow->input);
    stream->next_out = (Bytef *)flow->output;
    stream->avail_out = zlib_size(flow->output_end - flow->output);
    int result = inflate(stream, Z_SYNC_FLUSH);
    flow->input = (const char *)stream->next_in;
    flow->output = (char *)stream->next_out;
    reader->in_member = result != Z_STREAM_END;

    if (result == Z_MEM_ERROR) df_out_of_memory();
    if (result == Z_BUF_ERROR) return !flow->last || truncated(flow, "gzip", status);
    if (result == Z_OK || result == Z_STREAM_END) return true;
    return damaged(flow, "gzip", stream->msg ? stream->msg : zError(result), status);
}

static void free_gzip(df_converter *converter) {
    inflateEnd(&((gzip_reader *)converter)->stream);
    df_free(converter);
}

df_converter *df_gzip_reader(void) {
    gzip_reader *reader = df_allocate(sizeof *reader);
    reader->converter = (df_converter){read_gzip, free_gzip};
    if (inflateInit2(&reader->stream, GZIP_ONLY + MAX_WBITS) != Z_OK) df_out_of_memory();
    return &reader->converter;
}

static bool read_zstd(df_converter *converter, df_flow *flow, df_status *status) {
    zstd_reader *reader = (zstd_reader *)converter;
    /* zstd takes a run of calls that have nothing to do for an error. */
    if (flow->input == flow->input_end && !reader->may_hold_output)
        return !(reader->in_frame && flow->last) || truncated(flow, "zstd", status);
    ZSTD_inBuffer input = {flow->input, (size_t)(flow->input_end - flow->input), 0};
    ZSTD_outBuffer output = {flow->output, (size_t)(flow->output_end - flow->output), 0};
    size_t result = ZSTD_decompressStream(reader->context, &output, &input);
    if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation) df_out_of_memory();
    if (ZSTD_isError(result)) return damaged(flow, "zstd", ZSTD_getErrorName(result), status);
    flow->input += input.pos;
    flow->output += output.pos;
    reader->in_frame = result != 0;
    reader->may_hold_output = reader->in_frame && output.pos == output.size;
    bool starved = reader->in_frame && !input.pos && !output.pos;
    return !(starved && flow->last) || truncated(flow, "zstd", status);
}

static void free_zstd(df_converter *converter) {
    ZSTD_freeDCtx(((zstd_reader *)converter)->context);
    df_free(converter);
}

df_converter *df_zstd_reader(void) {
    zstd_reader *reader = df_allocate(sizeof *reader);
    *reader = (zstd_reader){.converter = {read_zstd, free_zstd}, .context = ZSTD_createDCtx()};
    if (!reader->context) df_out_of_memory();
    /* What `zstd --long=31` writes is refused by default. */
    ZSTD_DCtx_setParameter(reader->context, ZSTD_d_windowLogMax, ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
    return &reader->converter;
}
