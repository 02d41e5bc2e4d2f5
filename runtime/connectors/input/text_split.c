/* A plain file is claimed by the range, and each thread reads its own. Neighbours agree on the cut between them because
 * both look for it in the same bytes. Anything else has to be read in order, so there the claim does the reading. */
#include "runtime/connectors/input/text_split.h"

#include <inttypes.h>
#include <string.h>

#include "runtime/base/checksum.h"
#include "runtime/connectors/input/warnings.h"

enum {
    FIRST_LOOK_BYTES = 1 << 10,
    PREAMBLE_BYTES = 16 << 10,
    VERIFIED_BYTES_AT_ONCE = 256 << 10,
    CACHE_LINE_BYTES = 64,
    MOST_DOUBLINGS = 6,
    LONG_RECORD_BYTES = 16 << 10,
    LINGER_MICROS = 10000,
};

typedef struct text_split {
    df_split_request request;
    df_byte_stream *stream;
    df_arena arena;
    df_preamble preamble;
    size_t tried_bytes; /* Held at the last try for the preamble. */
    uint32_t preamble_checksum;
    uint64_t version;
    bool seekable;
    uint64_t size;        /* Of a seekable file. */
    uint64_t first;       /* Where this run's first record starts. */
    uint64_t next;        /* Where the next claim does. */
    df_buffer held;       /* Read but not claimed: from offset 0 until the preamble is known, then from `next`. */
    bool exhausted;       /* Nothing follows `held`. */
    atomic_int doublings; /* Of the size of the next claim. */
    int64_t linger_until; /* 0 unless `held` is being kept back. */
} text_split;

static size_t lesser(uint64_t a, uint64_t b) { return a < b ? a : b; }

static df_str text_from(const df_buffer *buffer, size_t offset) {
    return buffer->data ? (df_str){buffer->data + offset, buffer->size - offset} : DF_STR("");
}

void *df_text_split_open(const df_split_request *request, df_stored_input stored, df_status *status) {
    char *encoding = df_settings_text(request->plan->format.settings, "encoding", status);
    if (status->code) {
        df_stored_close(&stored);
        return NULL;
    }
    uint64_t version = df_stored_version(&stored);
    df_byte_stream *stream = request->plan->format.format->is_binary ? df_byte_stream_over_binary(stored, status)
                                                                     : df_byte_stream_over(stored, encoding, status);
    df_free(encoding);
    if (!stream) return NULL;
    text_split *split = df_allocate(sizeof *split);
    split->request = *request;
    split->stream = stream;
    split->version = version;
    split->seekable = df_byte_stream_is_seekable(stream, &split->size);
    return split;
}

void df_text_split_close(void *file) {
    text_split *split = file;
    df_byte_stream_close(split->stream);
    df_buffer_free(&split->held);
    df_arena_free(&split->arena);
    df_free(split);
}

static df_verdict compare_text(text_split *split, df_fingerprint fingerprint, df_status *status) {
    df_buffer *text = &split->held;
    uint32_t checksum = 0;
    for (uint64_t left = split->request.offset; left; left -= text->size) {
        text->size = 0;
        df_read_outcome outcome =
            df_byte_stream_read(split->stream, text, lesser(left, VERIFIED_BYTES_AT_ONCE), status);
        if (outcome != DF_READ_SOME) return outcome == DF_READ_FAILED ? DF_VERDICT_FAILED : DF_HAS_CHANGED;
        checksum = df_checksum(checksum, text->data, text->size);
    }
    if (checksum != fingerprint.checksum) return DF_HAS_CHANGED;
    df_read_outcome outcome =
        fingerprint.has_ended ? df_byte_stream_read(split->stream, text, 1, status) : DF_READ_ENDED;
    return outcome == DF_READ_FAILED ? DF_VERDICT_FAILED : outcome == DF_READ_SOME ? DF_HAS_GROWN : DF_IS_SAME;
}

df_verdict df_text_split_verify(const df_split_request *request, df_stored_input stored, df_fingerprint fingerprint,
                                df_status *status) {
    text_split *split = df_text_split_open(request, stored, status);
    if (!split) return DF_VERDICT_FAILED;
    bool is_untouched = split->version && split->version == fingerprint.version;
    df_verdict verdict = is_untouched ? DF_IS_SAME : compare_text(split, fingerprint, status);
    df_text_split_close(split);
    return verdict;
}

/* Reads until `held` has `size` bytes or there is no more. What it could read stays held if it has to wait. */
static df_claim hold(text_split *split, size_t size, df_status *status) {
    df_buffer *held = &split->held;
    if (split->seekable) {
        split->exhausted = size >= split->size;
        size_t wanted = lesser(size, split->size) - held->size;
        return df_byte_stream_read_at(split->stream, held, held->size, wanted, status) ? DF_CLAIMED : DF_CLAIM_FAILED;
    }
    while (held->size < size && !split->exhausted) {
        df_read_outcome outcome = df_byte_stream_read(split->stream, held, size - held->size, status);
        if (outcome == DF_READ_FAILED) return DF_CLAIM_FAILED;
        if (outcome == DF_READ_WOULD_BLOCK) return DF_CLAIM_MUST_WAIT;
        split->exhausted = outcome == DF_READ_ENDED;
    }
    return DF_CLAIMED;
}

static bool try_preamble(text_split *split, df_status *status) {
    const df_format_plan *format = &split->request.plan->format;
    df_status cause = {0};
    if (format->format->read_preamble(format->codec, &split->arena, text_from(&split->held, 0), split->exhausted,
                                      &split->preamble, &cause))
        return true;
    df_fail(status, cause.code, "%s:%" PRIu32 ": %s", split->request.shown_name, split->preamble.lines + 1,
            cause.message);
    df_status_clear(&cause);
    return false;
}

/* A pipe runs dry many times within a long run of blank lines, and each try at the preamble starts over. */
static bool is_still_blank(const text_split *split) {
    if (split->tried_bytes < PREAMBLE_BYTES || split->held.size >= 2 * split->tried_bytes) return false;
    for (size_t i = split->held.size; i > split->tried_bytes - PREAMBLE_BYTES; i--)
        if (split->held.data[i - 1] != '\n' && split->held.data[i - 1] != '\r') return false;
    return true;
}

static df_claim read_preamble(text_split *split, df_status *status) {
    while (!split->preamble.layout) {
        df_claim claim = hold(split, 2 * split->held.size + PREAMBLE_BYTES, status);
        if (claim == DF_CLAIM_MUST_WAIT && is_still_blank(split)) return claim;
        split->tried_bytes = split->held.size;
        if (claim == DF_CLAIM_FAILED || !try_preamble(split, status)) return DF_CLAIM_FAILED;
        if (!split->preamble.layout && claim == DF_CLAIM_MUST_WAIT) return claim;
    }
    df_warn_of_doubts(split->request.shown_name, &split->preamble);
    /* A chunk with no cut in it would have to wait for the one before. */
    size_t two_blocks = 2 * split->preamble.block_bytes;
    if (two_blocks > split->request.chunk_bytes) split->request.chunk_bytes = two_blocks;
    split->preamble_checksum = df_checksum(0, split->held.data, split->preamble.bytes);
    split->first = split->request.offset ? split->request.offset : split->preamble.bytes;
    if (split->seekable) df_buffer_free(&split->held);
    return DF_CLAIMED;
}

/* A record that spans several chunks is decoded again with each, so chunks grow for as long as no cut is found. */
static void note_cut(const text_split *split, bool is_found) {
    int doublings = is_found ? 0 : (int)df_least(split->doublings + 1, MOST_DOUBLINGS);
    if (doublings != split->doublings) ((text_split *)split)->doublings = doublings;
}

static size_t claim_bytes(const text_split *split) { return split->request.chunk_bytes << split->doublings; }

static df_claim fail_shorter(const text_split *split, df_status *status) {
    df_fail(status, DF_BAD_DATA, "%s is shorter than when it was last read", split->request.shown_name);
    return DF_CLAIM_FAILED;
}

static df_claim claim_range(text_split *split, df_extent *extent, df_status *status) {
    if (split->first > split->size) return fail_shorter(split, status);
    extent->start = split->next ? split->next : split->first;
    extent->end = split->next = lesser(extent->start + claim_bytes(split), split->size);
    extent->last = extent->end == split->size;
    extent->share_read = extent->last ? 1 : (double)extent->end / (double)split->size;
    return DF_CLAIMED;
}

static df_claim skip_to_first(text_split *split, df_status *status) {
    while (split->next < split->first) {
        df_claim claim = split->held.size ? DF_CLAIMED : hold(split, split->request.chunk_bytes, status);
        if (claim == DF_CLAIM_FAILED) return claim;
        if (!split->held.size) return split->exhausted ? fail_shorter(split, status) : claim;
        size_t skipped = lesser(split->first - split->next, split->held.size);
        memmove(split->held.data, split->held.data + skipped, split->held.size -= skipped);
        split->next += skipped;
    }
    return DF_CLAIMED;
}

static size_t find_cut(const text_split *split, df_str text) {
    return split->request.plan->format.format->find_cut(split->preamble.layout, text);
}

/* A likely start of a record near the end of what is held, or else that end. */
static size_t late_cut(const text_split *split) {
    for (size_t look = FIRST_LOOK_BYTES;; look *= 4) {
        size_t from = split->held.size - lesser(look, split->held.size),
               cut = find_cut(split, text_from(&split->held, from));
        if (!cut && from) continue;
        note_cut(split, cut);
        return cut ? from + cut : split->held.size;
    }
}

/* A pipe runs dry many times within a long record, so a start that has no cut waits a moment for the rest. */
static bool lingers(text_split *split, bool has_grown, int64_t now) {
    if (split->held.size < LONG_RECORD_BYTES || df_byte_stream_wait(split->stream, now).descriptor < 0) return false;
    if (has_grown) split->linger_until = find_cut(split, text_from(&split->held, 0)) ? 0 : now + LINGER_MICROS;
    return now < split->linger_until;
}

/* When the input pauses, all that is held goes at once, so that no row waits for the next to arrive. */
static df_claim claim_text(text_split *split, df_extent *extent, df_status *status) {
    df_claim claim = skip_to_first(split, status);
    if (claim != DF_CLAIMED) return claim;
    size_t held_before = split->held.size;
    claim = hold(split, claim_bytes(split), status);
    if (claim == DF_CLAIM_FAILED || (claim == DF_CLAIM_MUST_WAIT && !split->held.size)) return claim;
    if (claim == DF_CLAIM_MUST_WAIT && lingers(split, split->held.size > held_before, extent->now)) return claim;
    split->linger_until = 0;

    size_t cut = claim == DF_CLAIM_MUST_WAIT || split->exhausted ? split->held.size : late_cut(split);
    df_str rest = text_from(&split->held, cut);
    df_buffer spare = extent->storage;
    extent->storage = split->held;
    extent->storage.size = cut;
    split->held = spare;
    split->held.size = 0;
    df_buffer_append(&split->held, rest.data, rest.size);

    extent->start = split->next;
    extent->end = split->next += cut;
    extent->last = split->exhausted;
    extent->share_read = df_byte_stream_share_read(split->stream);
    return DF_CLAIMED;
}

static df_claim claim_next(text_split *split, df_extent *extent, df_status *status) {
    df_claim claim = split->preamble.layout ? DF_CLAIMED : read_preamble(split, status);
    if (claim != DF_CLAIMED) return claim;
    extent->layout = split->preamble.layout;
    extent->preamble_lines = split->preamble.lines;
    extent->preamble_checksum = split->preamble_checksum;
    extent->version = split->version;
    return split->seekable ? claim_range(split, extent, status) : claim_text(split, extent, status);
}

df_claim df_text_split_claim(void *file, df_extent *extent, df_status *status) {
    text_split *split = file;
    df_claim claim = claim_next(split, extent, status);
    if (claim != DF_CLAIM_MUST_WAIT) return claim;
    extent->wait = df_byte_stream_wait(split->stream, extent->now);
    if (split->linger_until) extent->wait.until = df_least(extent->wait.until, split->linger_until);
    /* Very many files may be quiet at once. */
    if (!split->held.size) df_buffer_free(&split->held);
    return claim;
}

/* Where in the buffer bytes from that offset lie as they do in the file's cache lines. On AMD's Zen 3, the kernel takes
 * five times as long to copy to a place just a few bytes further into its page, as that of a fresh buffer is. */
static size_t place_for(df_buffer *buffer, uint64_t offset, size_t size) {
    buffer->size = 0;
    return (offset - (uintptr_t)df_buffer_reserve(buffer, CACHE_LINE_BYTES + size)) % CACHE_LINE_BYTES;
}

/* Reads the extent and as much of the next as it takes to find where that one will start. */
static bool read_range(const text_split *split, df_extent *extent, df_str *range, df_status *status) {
    df_buffer *text = &extent->storage;
    size_t size = extent->end - extent->start, most = lesser(split->request.chunk_bytes, split->size - extent->end);
    size_t start = text->size = place_for(text, extent->start, size + FIRST_LOOK_BYTES), held = 0, cut = 0;
    for (size_t look = FIRST_LOOK_BYTES; !cut && held < size + most; look *= 4) {
        size_t wanted = size + lesser(look, most) - held;
        if (!df_byte_stream_read_at(split->stream, text, extent->start + held, wanted, status)) return false;
        held += wanted;
        cut = find_cut(split, text_from(text, start + size));
    }
    note_cut(split, cut);
    df_str opening = {text->data + start, lesser(size, split->request.chunk_bytes)};
    size_t skipped = extent->start == split->first ? 0 : find_cut(split, opening);
    *range = (df_str){text->data + start + skipped, size + cut - skipped};
    extent->end += cut;
    return true;
}

bool df_text_split_read(const void *file, df_extent *extent, df_chunk *chunk, df_status *status) {
    const text_split *split = file;
    if (split->seekable) return read_range(split, extent, &chunk->text, status);
    chunk->text = text_from(&extent->storage, 0);
    return true;
}

bool df_text_split_reads_in_claim(const void *split) { return !((const text_split *)split)->seekable; }
