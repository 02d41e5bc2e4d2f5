#include "tests/unit/files/scratch.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#include "runtime/connectors/file/byte_stream.h"
#include "runtime/connectors/file/spool.h"

#define BYTES(literal) literal, sizeof(literal) - 1

typedef void compressor(df_buffer *packed, const char *text, size_t size);

static df_byte_stream *open_stream(const char *path, const char *encoding, df_status *status) {
    df_stored_input stored;
    return df_stored_open(&stored, path, status) ? df_byte_stream_over(stored, encoding, status) : NULL;
}

static df_byte_stream *open_spooled(df_spool *spool, df_status *status) {
    df_stored_input stored;
    df_stored_open_spool(&stored, spool);
    return df_byte_stream_over(stored, NULL, status);
}

static void append_gzip(df_buffer *packed, const char *text, size_t size) {
    z_stream stream = {.next_in = (Bytef *)text, .avail_in = (uInt)size, .avail_out = (uInt)size + 1000};
    stream.next_out = (Bytef *)df_buffer_reserve(packed, stream.avail_out);
    assert_int_equal(deflateInit2(&stream, 1, Z_DEFLATED, 16 + MAX_WBITS, 8, Z_DEFAULT_STRATEGY), Z_OK);
    assert_int_equal(deflate(&stream, Z_FINISH), Z_STREAM_END);
    packed->size += stream.total_out;
    deflateEnd(&stream);
}

static void append_zstd(df_buffer *packed, const char *text, size_t size) {
    ZSTD_CCtx *context = ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    size_t room = ZSTD_compressBound(size);
    packed->size += ZSTD_compress2(context, df_buffer_reserve(packed, room), room, text, size);
    ZSTD_freeCCtx(context);
}

static compressor *const compressors[] = {append_gzip, append_zstd};

/* Reads what is there, and checks that only the last read is short. */
static df_read_outcome drain(df_byte_stream *stream, df_buffer *text, size_t step, df_status *status) {
    for (bool was_short = false;;) {
        size_t before = text->size;
        df_read_outcome outcome = df_byte_stream_read(stream, text, step, status);
        *df_buffer_reserve(text, 1) = '\0';
        if (outcome != DF_READ_SOME) return outcome;
        assert_false(was_short);
        assert_in_range(text->size - before, 1, step);
        was_short = text->size - before < step;
    }
}

static void assert_gives(df_byte_stream *stream, size_t step, const char *expected, df_read_outcome then) {
    df_buffer text = {0};
    assert_non_null(stream);
    assert_int_equal(drain(stream, &text, step, &(df_status){0}), then);
    assert_string_equal(text.data, expected);
    df_buffer_free(&text);
}

static void assert_reads(const char *bytes, size_t size, const char *encoding, const char *expected) {
    put_file("input", bytes, size);
    const size_t steps[] = {1, 65, 1 << 20};
    for (size_t i = 0; i < DF_COUNT(steps); i++) {
        df_byte_stream *stream = open_stream("input", encoding, &(df_status){0});
        assert_gives(stream, steps[i], expected, DF_READ_ENDED);
        df_byte_stream_close(stream);
    }
}

static void assert_refuses(const char *bytes, size_t size, const char *encoding, df_code code, const char *message) {
    put_file("input", bytes, size);
    df_status status = {0};
    df_buffer text = {0};
    df_byte_stream *stream = open_stream("input", encoding, &status);
    if (stream) assert_int_equal(drain(stream, &text, 100, &status), DF_READ_FAILED);
    assert_failure(&status, code, message);
    df_byte_stream_close(stream);
    df_buffer_free(&text);
}

static void replace_standard_input(int descriptor) {
    assert_int_equal(dup2(descriptor, STDIN_FILENO), STDIN_FILENO);
    if (descriptor != STDIN_FILENO) close(descriptor);
}

/* Returns the end to write to. */
static int pipe_to_standard_input(void) {
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    replace_standard_input(ends[0]);
    return ends[1];
}

static void assert_trickles(const char *bytes, size_t size, const char *expected) {
    int writer = pipe_to_standard_input();
    df_status status = {0};
    df_buffer text = {0};
    df_byte_stream *stream = open_stream("-", NULL, &status);
    for (size_t i = 0; i < size; i++) {
        assert_int_equal(write(writer, bytes + i, 1), 1);
        for (int poll = 0; poll < 20; poll++) assert_int_equal(drain(stream, &text, 100, &status), DF_READ_WOULD_BLOCK);
    }
    assert_string_equal(text.data, expected);
    assert_false(fcntl(STDIN_FILENO, F_GETFL) & O_NONBLOCK);
    close(writer);
    assert_gives(stream, 100, "", DF_READ_ENDED);
    df_byte_stream_close(stream);
    df_buffer_free(&text);
}

static void plain_text_passes_through(void **state) {
    (void)state;
    const char *texts[] = {"", "a", "\x1f", "(", "BZh", "PK", "\xff", "name,price\ntea,2\n"};
    for (size_t i = 0; i < DF_COUNT(texts); i++) assert_reads(texts[i], strlen(texts[i]), NULL, texts[i]);
}

static void members_and_frames_are_joined(void **state) {
    (void)state;
    df_buffer text = {0};
    for (unsigned i = 0; i < 60000; i++) df_buffer_printf(&text, "%u\n", i * 2654435761U);
    for (size_t i = 0; i < DF_COUNT(compressors); i++) {
        df_buffer packed = {0};
        compressors[i](&packed, text.data, 5);
        compressors[i](&packed, "", 0);
        compressors[i](&packed, text.data + 5, text.size - 5);
        assert_reads(packed.data, packed.size, NULL, text.data);
        df_buffer_free(&packed);
    }
    df_buffer_free(&text);
}

static void every_cut_and_damage_is_named(void **state) {
    (void)state;
    for (size_t i = 0; i < DF_COUNT(compressors); i++) {
        df_buffer packed = {0};
        compressors[i](&packed, BYTES("one\ntwo\nthree\n"));
        size_t first_size = packed.size;
        compressors[i](&packed, BYTES("four\n"));
        for (size_t size = 4; size < packed.size; size++)
            if (size != first_size) assert_refuses(packed.data, size, NULL, DF_BAD_DATA, "truncated");
        df_buffer_append_text(&packed, "trailing text");
        assert_refuses(packed.data, packed.size, NULL, DF_BAD_DATA, "damaged");
        packed.data[first_size - 6] ^= 1;
        assert_refuses(packed.data, first_size, NULL, DF_BAD_DATA, "input: the ");
        df_buffer_free(&packed);
    }
    assert_refuses(BYTES("PK\x03\x04...."), NULL, DF_BAD_DATA, "input is a zip archive");
    assert_refuses(BYTES("BZh91AY&SY.."), NULL, DF_BAD_DATA, "bzip2");
}

static void other_kinds_of_file_are_named(void **state) {
    (void)state;
    assert_refuses(BYTES("PAR1\x15\x04"), "latin1", DF_BAD_DATA, "input is a Parquet file");
    assert_reads(BYTES("PAR1,PAR2"), NULL, "PAR1,PAR2");
    char tar[512] = "orders.csv";
    memcpy(tar + 257, "ustar", sizeof "ustar");
    df_buffer once = {0}, twice = {0};
    append_gzip(&once, tar, sizeof tar);
    append_gzip(&twice, once.data, once.size);
    assert_refuses(tar, sizeof tar, NULL, DF_BAD_DATA, "input is a tar archive");
    assert_refuses(once.data, once.size, NULL, DF_BAD_DATA, "input is a tar archive");
    assert_refuses(twice.data, twice.size, NULL, DF_BAD_DATA, "input is compressed twice");
    df_buffer_free(&once);
    df_buffer_free(&twice);
}

static void encodings_become_utf8(void **state) {
    (void)state;
    assert_reads(BYTES("\xff\xfe\xe9\0\x3d\xd8\x00\xde"), NULL, "é😀");
    assert_reads(BYTES("\xfe\xff\0\xe9"), NULL, "é");
    assert_reads(BYTES("\xff\xfe\0\0\xe9\0\0\0"), NULL, "é");
    assert_reads(BYTES("caf\xe9"), "latin-1", "café");
    assert_reads(BYTES("\x80"), "windows-1252", "€");
    assert_reads(BYTES("a"), "windows-1258", "a");
    assert_reads(BYTES("é"), "UTF-8", "é");
    assert_reads(BYTES("\uFEFFé"), "latin1", "\uFEFFé");
    assert_reads(BYTES("\xff\xfe\xe9\0"), "latin1", "é");
    assert_refuses(BYTES("a\nb\x81"), "windows-1252", DF_BAD_DATA, "input:2: the text is not valid windows-1252");
    assert_refuses(BYTES("\xff\xfe\xe9"), NULL, DF_BAD_DATA, "input:1: the UTF-16 text ends in the middle");
    assert_refuses(BYTES("a"), "klingon", DF_BAD_USAGE, "unknown encoding \"klingon\"");
    assert_refuses(BYTES("a"), "ascii//IGNORE", DF_BAD_USAGE, "unknown encoding");
}

static void standard_input_may_arrive_a_byte_at_a_time(void **state) {
    (void)state;
    assert_trickles(BYTES("a"), "a");
    assert_trickles(BYTES("\xff\xfe\xe9\0\x3d\xd8\x00\xde"), "é😀");
    for (size_t i = 0; i < DF_COUNT(compressors); i++) {
        df_buffer packed = {0};
        compressors[i](&packed, BYTES("\xff\xfe\xe9"));
        compressors[i](&packed, BYTES("\0\n\0"));
        assert_trickles(packed.data, packed.size, "é\n");
        df_buffer_free(&packed);
    }
}

static void redirected_input_is_seekable_from_its_offset(void **state) {
    (void)state;
    put_text("input", "title\nrows\n");
    replace_standard_input(open("input", O_RDONLY));
    lseek(STDIN_FILENO, 6, SEEK_SET);
    assert_false(df_is_read_once("-"));
    for (int opening = 0; opening < 2; opening++) {
        df_status status = {0};
        df_buffer text = {0};
        uint64_t size;
        df_byte_stream *stream = open_stream("-", NULL, &status);
        assert_true(df_byte_stream_is_seekable(stream, &size));
        assert_int_equal(size, 5);
        assert_true(df_byte_stream_read_at(stream, &text, 1, 3, &status));
        assert_memory_equal(text.data, "ows", 3);
        assert_false(df_byte_stream_read_at(stream, &text, 1, 5, &status));
        assert_failure(&status, DF_OUTSIDE, "standard input became shorter");
        assert_gives(stream, 100, "rows\n", DF_READ_ENDED);
        df_byte_stream_close(stream);
        df_buffer_free(&text);
    }
}

static void only_plain_files_are_seekable(void **state) {
    (void)state;
    put_file("wide", BYTES("\xff\xfe\xe9\0"));
    assert_int_equal(mkfifo("pipe", 0600), 0);
    const char *paths[] = {"wide", "pipe", "/proc/self/stat"};
    for (size_t i = 0; i < DF_COUNT(paths); i++) {
        df_byte_stream *stream = open_stream(paths[i], NULL, &(df_status){0});
        assert_false(df_byte_stream_is_seekable(stream, &(uint64_t){0}));
        df_byte_stream_close(stream);
    }
}

static void a_missing_input_is_an_outside_failure(void **state) {
    (void)state;
    df_status status = {0};
    assert_null(open_stream("absent.csv", NULL, &status));
    assert_failure(&status, DF_OUTSIDE, "cannot read absent.csv: No such file");
}

static void each_reader_of_a_spool_sees_everything(void **state) {
    (void)state;
    int writer = pipe_to_standard_input();
    assert_true(df_is_read_once("-"));
    df_status status = {0};
    df_spool *spool = df_spool_open("-", &status);
    df_byte_stream *first = open_spooled(spool, &status);
    df_byte_stream *second = open_spooled(spool, &status);
    assert_int_equal(write(writer, BYTES("one\n")), 4);
    assert_gives(first, 3, "one\n", DF_READ_WOULD_BLOCK);
    assert_int_equal(write(writer, BYTES("two\n")), 4);
    close(writer);
    assert_gives(second, 3, "one\ntwo\n", DF_READ_ENDED);
    assert_gives(first, 3, "two\n", DF_READ_ENDED);
    df_byte_stream_close(first);
    df_byte_stream_close(second);
    df_spool_close(spool);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(plain_text_passes_through),
        scratch_test(members_and_frames_are_joined),
        scratch_test(every_cut_and_damage_is_named),
        scratch_test(other_kinds_of_file_are_named),
        scratch_test(encodings_become_utf8),
        scratch_test(standard_input_may_arrive_a_byte_at_a_time),
        scratch_test(redirected_input_is_seekable_from_its_offset),
        scratch_test(only_plain_files_are_seekable),
        scratch_test(a_missing_input_is_an_outside_failure),
        scratch_test(each_reader_of_a_spool_sees_everything),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
