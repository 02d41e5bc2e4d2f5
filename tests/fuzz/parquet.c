/* Parquet: a choice of row type, and a file or its pages and its footer. The size of a chunk changes nothing, nor does
 * starting part of the way through, and the rows that come of it are written and read back the same. */
#include <string.h>

#include "runtime/formats/parquet/numbers.h"
#include "tests/fuzz/support/codec.h"

/* A file needs none of these columns, so that it can be small. */
static const char *const rows[] = {
    ("{id:i?,flag:b?,ratio:f?,price:f?,text:s?,blob:y?,at:t?,span:u?,extra:j?,maybe:s?,score:f?,vote:b?,grid:[[i?]]?,"
     "counts:<s,i>?,places:<i,{town:s,waits:[u]?}>?,inner:{long:{n:i}?}?}"),
    ("{id:d?,price:d?,text:y?,at:i?,maybe:t?,grid:[[d]?]?,counts:[{key:s}]?,places:<i,{other:i?}>?,inner:{other:i?}?,"
     "year:i}"),
};

/* A footer that stands apart gets its size, so that it is free to change. */
static df_str file_of(df_arena *arena, df_str input) {
    df_str pages = take_part(&input);
    if (!input.size) return pages;
    size_t size = pages.size + input.size + sizeof(uint32_t) + PARQUET_MAGIC_BYTES;
    char *file = df_arena_bytes(arena, size);
    char *end = mempcpy(mempcpy(file, pages.data, pages.size), input.data, input.size);
    memcpy(mempcpy(end, &(uint32_t){(uint32_t)input.size}, sizeof(uint32_t)), PARQUET_MAGIC, PARQUET_MAGIC_BYTES);
    return (df_str){file, size};
}

static void require_same_ending(const Outcome *whole, Codec codec, df_str file) {
    Outcome rest = read_file(codec, file, (Way){.first_row = whole->line / 2});
    REQUIRE(!rest.has_stopped && rest.rows.size <= whole->rows.size);
    REQUIRE(!rest.rows.size ||
            memcmp(rest.rows.data, whole->rows.data + whole->rows.size - rest.rows.size, rest.rows.size) == 0);
    outcome_free(&rest);
}

bool fuzz(df_arena *arena, df_str input) {
    enum { FEW_ROWS = 300 };
    static Codec codecs[DF_COUNT(rows)];
    size_t number = take_choice(&input, DF_COUNT(rows));
    if (!codecs[number].format)
        codecs[number] = codec_of(
            &lasting, (Reader){&df_format_parquet, rows[number], {text_setting(&lasting, "compression", "none")}});
    Codec codec = codecs[number];
    df_str file = file_of(arena, input);

    /* How many rows come before damage does depend on the size of a chunk. */
    Outcome outcome = read_file(codec, file, (Way){0});
    size_t trial = outcome.has_stopped || outcome.line > FEW_ROWS ? 0 : 1 + file.size % 3;
    if (trial == 1) require_same_file(&outcome, codec, file, (Way){.chunk_bytes = 64}, "in small chunks");
    if (trial == 2) require_same_ending(&outcome, codec, file);
    if (trial == 3) require_round_trip(arena, codec, &outcome);
    bool is_sound = outcome_is_sound(&outcome);
    outcome_free(&outcome);
    return is_sound;
}
