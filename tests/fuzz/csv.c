/* CSV and lines: a choice of reader, a chunk size, and the text. Every path gives the same, wherever the text is cut.
 */
#include "tests/fuzz/support/codec.h"

#define EVERY "{id:i,flag:b?,ratio:f?,price:d?,text:s,blob:y?,at:t?,span:u?,extra:j?,tags:[s]?,place:{n:i}?,note:s?}"

typedef struct Trial {
    Codec codec;
    bool can_round_trip;
} Trial;

static Trial csv(const char *row, df_setting setting, bool can_round_trip) {
    Reader reader = {&df_format_csv, row, {flag_setting("guardFormulas", false), setting}};
    return (Trial){lasting_codec(reader), can_round_trip};
}

static Trial choose(df_str *input) {
    static Trial trials[10];
    if (!trials->codec.format) {
        trials[0] = csv(EVERY, (df_setting){0}, true);
        trials[1] = csv("{id:i,ratio:f,price:d,at:t}", (df_setting){0}, true);
        trials[2] = csv("{text:s,note:s?}", (df_setting){0}, true);
        trials[3] = csv("{id:i?,text:s,at:t?}", flag_setting("header", false), false); /* Cells may mislead. */
        trials[4] = csv(EVERY, text_setting(&lasting, "delimiter", ";"), true);
        trials[5] = csv("{id:i,at:t}", text_setting(&lasting, "timeFormat", "%d/%m/%Y %H:%M"), true);
        trials[6] = csv("{id:i,at:t}", text_setting(&lasting, "zone", "Europe/Paris"), false);
        trials[7] = csv("f", (df_setting){0}, true);
        trials[8] = (Trial){lasting_codec((Reader){&df_format_lines, "s", {{0}}}), false};
        Reader bare = {&df_format_csv,
                       "{id:i?,text:s,at:t?}",
                       {flag_setting("guardFormulas", false), flag_setting("header", false),
                        text_setting(&lasting, "delimiter", ",")}};
        trials[9] = (Trial){lasting_codec(bare), true};
    }
    return TAKE_ONE_OF(input, trials);
}

static void decode_by_cells(void *decoder, const void *layout, df_chunk *chunk) {
    df_csv_decode(decoder, layout, chunk, df_convert_described);
}

bool fuzz(df_arena *arena, df_str input) {
    Trial trial = choose(&input);
    Codec codec = trial.codec;
    size_t chunk_bytes = 1 + take_choice(&input, 256);
    df_decode_function *fast = codec.format == &df_format_csv ? decode_by_cells : NULL;

    Outcome plain = read_file(codec, input, (Way){0});
    require_same_file(&plain, codec, input, (Way){chunk_bytes, .decode = fast}, "by cells in small chunks");
    require_same_file(&plain, codec, input, (Way){.decode = fast, .uses_vectors = true}, "with vectors");
    if (trial.can_round_trip) require_round_trip(arena, codec, &plain);

    Outcome messages = read_messages(codec, input);
    bool is_sound = outcome_is_sound(&plain);
    outcome_free(&messages);
    outcome_free(&plain);
    return is_sound;
}
