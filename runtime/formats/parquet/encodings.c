#include "runtime/formats/parquet/encodings.h"

#include <string.h>

bool df_parquet_can_decode(const parquet_node *leaf, int64_t encoding) {
    switch (encoding) {
    case PARQUET_PLAIN: return true;
    case PARQUET_RLE: return leaf->physical == PARQUET_BOOLEAN;
    case PARQUET_DELTA_BINARY_PACKED: return leaf->physical == PARQUET_INT32 || leaf->physical == PARQUET_INT64;
    case PARQUET_DELTA_LENGTH_BYTE_ARRAY:
    case PARQUET_DELTA_BYTE_ARRAY: return leaf->physical >= PARQUET_BYTE_ARRAY;
    case PARQUET_BYTE_STREAM_SPLIT: return leaf->width;
    default: return false;
    }
}

static bool start_lengths(parquet_deltas *lengths, df_cursor *bytes) {
    return df_deltas_start(lengths, *bytes) && df_deltas_find_end(*lengths, bytes);
}

bool df_parquet_start_decoding(parquet_decoder *decoder, const parquet_node *leaf, parquet_encoding encoding,
                               df_str bytes) {
    *decoder = (parquet_decoder){leaf, encoding, df_cursor_on(bytes), .last_text = decoder->last_text};
    decoder->last_text.size = 0;
    if (!bytes.size) return true; /* All of the page's entries may be null. */
    switch (encoding) {
    case PARQUET_RLE:
        if (!df_parquet_take_sized(&decoder->bytes, &bytes)) return false;
        decoder->booleans = df_runs_over(bytes, 1);
        return true;
    case PARQUET_DELTA_BINARY_PACKED: return df_deltas_start(&decoder->deltas, decoder->bytes);
    case PARQUET_DELTA_LENGTH_BYTE_ARRAY: return start_lengths(&decoder->deltas, &decoder->bytes);
    case PARQUET_DELTA_BYTE_ARRAY:
        return start_lengths(&decoder->prefixes, &decoder->bytes) && start_lengths(&decoder->deltas, &decoder->bytes);
    case PARQUET_BYTE_STREAM_SPLIT: return bytes.size % leaf->width == 0;
    default: return true;
    }
}

void df_parquet_decoder_free(parquet_decoder *decoder) { df_buffer_free(&decoder->last_text); }

static void spread(const parquet_node *leaf, const char *bytes, parquet_batch *batch, size_t count) {
    size_t width = leaf->width;
    if (df_parquet_holds_bytes(leaf))
        for (size_t i = 0; i < count; i++) batch->texts[i] = (df_str){bytes + i * width, width};
    else if (width == sizeof(int64_t))
        memcpy(batch->numbers, bytes, count * width);
    else
        for (size_t i = 0; i < count; i++) batch->numbers[i] = (int32_t)df_load64(bytes + i * sizeof(int32_t));
}

static bool decode_bits(parquet_decoder *decoder, parquet_batch *batch, size_t count) {
    if (decoder->taken + count > 8 * df_cursor_left(&decoder->bytes)) return false;
    for (size_t i = 0, bit = decoder->taken; i < count; i++, bit++)
        batch->numbers[i] = (uint8_t)decoder->bytes.next[bit / 8] >> bit % 8 & 1;
    decoder->taken += count;
    return true;
}

static bool decode_plain(parquet_decoder *decoder, parquet_batch *batch, size_t count) {
    const parquet_node *leaf = decoder->leaf;
    if (leaf->physical == PARQUET_BOOLEAN) return decode_bits(decoder, batch, count);
    df_cursor cursor = decoder->bytes;
    df_str bytes;
    if (leaf->width) {
        if (!df_cursor_take(&cursor, count * leaf->width, &bytes)) return false;
        spread(leaf, bytes.data, batch, count);
    }
    for (size_t i = 0; !leaf->width && i < count; i++) {
        if (!df_parquet_take_sized(&cursor, &bytes)) return false;
        batch->texts[i] = bytes;
    }
    decoder->bytes = cursor;
    return true;
}

static bool decode_booleans(parquet_decoder *decoder, parquet_batch *batch, size_t count) {
    uint32_t bits[PARQUET_BATCH];
    if (!df_runs_take(&decoder->booleans, bits, count)) return false;
    for (size_t i = 0; i < count; i++) batch->numbers[i] = bits[i];
    return true;
}

static bool decode_deltas(parquet_decoder *decoder, parquet_batch *batch, size_t count) {
    if (!df_deltas_take(&decoder->deltas, batch->numbers, count)) return false;
    for (size_t i = 0; decoder->leaf->physical == PARQUET_INT32 && i < count; i++)
        batch->numbers[i] = (int32_t)batch->numbers[i];
    return true;
}

static bool decode_lengths(parquet_decoder *decoder, parquet_batch *batch, size_t count) {
    int64_t lengths[PARQUET_BATCH];
    if (!df_deltas_take(&decoder->deltas, lengths, count)) return false;
    for (size_t i = 0; i < count; i++)
        if (!df_cursor_take(&decoder->bytes, (uint32_t)lengths[i], &batch->texts[i])) return false;
    return true;
}

/* Each text starts with some of the one before. One that adds nothing to that needs no copy. */
static bool add_prefixes(parquet_decoder *decoder, df_decoding *decoding, parquet_batch *batch, size_t count) {
    int64_t prefixes[PARQUET_BATCH];
    if (!df_deltas_take(&decoder->prefixes, prefixes, count)) return false;
    df_buffer_reserve(&decoder->last_text, 0);
    df_str last = {decoder->last_text.data, decoder->last_text.size};
    for (size_t i = 0; i < count; i++) {
        df_str suffix = batch->texts[i];
        size_t prefix = (uint32_t)prefixes[i], size = prefix + suffix.size;
        if (prefix > last.size) return false;
        if (i && !suffix.size) {
            last = batch->texts[i] = (df_str){last.data, prefix};
            continue;
        }
        if (!df_spend(decoding, 1, size)) return false;
        char *text = df_arena_bytes(decoding->reading.arena, size);
        memcpy(mempcpy(text, last.data, prefix), suffix.data, suffix.size);
        last = batch->texts[i] = (df_str){text, size};
    }
    decoder->last_text.size = 0;
    df_buffer_append(&decoder->last_text, last.data, last.size);
    return true;
}

static bool have_their_width(const parquet_node *leaf, const parquet_batch *batch, size_t count) {
    for (size_t i = 0; leaf->width && i < count; i++)
        if (batch->texts[i].size != leaf->width) return false;
    return true;
}

/* The first bytes of all values, then their second bytes, and so on. */
static bool decode_split(parquet_decoder *decoder, df_decoding *decoding, parquet_batch *batch, size_t count) {
    const parquet_node *leaf = decoder->leaf;
    size_t width = leaf->width, total = df_cursor_left(&decoder->bytes) / width;
    char numbers[PARQUET_BATCH * sizeof(int64_t)];
    if (count > total - decoder->taken) return false;
    char *bytes = df_parquet_holds_bytes(leaf) ? df_arena_bytes(decoding->reading.arena, count * width) : numbers;
    for (size_t part = 0; part < width; part++) {
        const char *from = decoder->bytes.next + part * total + decoder->taken;
        for (size_t i = 0; i < count; i++) bytes[i * width + part] = from[i];
    }
    decoder->taken += count;
    spread(leaf, bytes, batch, count);
    return true;
}

bool df_parquet_decode(parquet_decoder *decoder, df_decoding *decoding, parquet_batch *batch, size_t count) {
    if (!count) return true;
    switch (decoder->encoding) {
    case PARQUET_RLE: return decode_booleans(decoder, batch, count);
    case PARQUET_DELTA_BINARY_PACKED: return decode_deltas(decoder, batch, count);
    case PARQUET_DELTA_LENGTH_BYTE_ARRAY:
        return decode_lengths(decoder, batch, count) && have_their_width(decoder->leaf, batch, count);
    case PARQUET_DELTA_BYTE_ARRAY:
        return decode_lengths(decoder, batch, count) && add_prefixes(decoder, decoding, batch, count) &&
               have_their_width(decoder->leaf, batch, count);
    case PARQUET_BYTE_STREAM_SPLIT: return decode_split(decoder, decoding, batch, count);
    default: return decode_plain(decoder, batch, count);
    }
}
