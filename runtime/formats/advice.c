#include "runtime/formats/advice.h"

#include "runtime/formats/time_patterns.h"
#include "runtime/values/scanner.h"

#define PLAIN_OR_STRING ": save it plainly, or read it as a `string` and convert that"

static bool is_fullwidth_digit(const char *text) { return memcmp(text, "０", 3) >= 0 && memcmp(text, "９", 3) <= 0; }

bool df_is_mere_word(df_str text) {
    if (text.size && text.data[0] == '#') return true;
    for (size_t i = 0; i < text.size; i++)
        if (df_is_digit(text.data[i]) || is_fullwidth_digit(text.data + i)) return false;
    return true;
}

static const char *advice_on_time(df_arena *arena, df_str text, df_text_problem problem) {
    if (problem == DF_TEXT_OUT_OF_RANGE) return "; a number counts milliseconds, so read a smaller unit as an `int`";
    const char *other_reading = df_other_reading_of_time(arena, text);
    if (other_reading) return df_arena_printf(arena, "; %s", other_reading);
    if (problem != DF_TEXT_AMBIGUOUS_DATE && problem != DF_TEXT_MALFORMED) return "";
    df_time_guesses guesses = df_guess_time_patterns(arena, text);
    const char *advice = df_arena_printf(arena, "; say how dates are written, as in `timeFormat: \"%s\"`",
                                         guesses.count ? guesses.patterns[0] : "%d/%m/%Y");
    return guesses.count > 1 ? df_arena_printf(arena, "%s or `timeFormat: \"%s\"`", advice, guesses.patterns[1])
                             : advice;
}

static const char *advice_on_misfit(df_arena *arena, df_str text) {
    df_time_guesses guesses = df_guess_time_patterns(arena, text);
    return guesses.count == 1 ? df_arena_printf(arena, "; this one would need \"%s\"", guesses.patterns[0]) : "";
}

static const char *advice_on_number(const df_style *style, df_str text, df_text_problem problem) {
    if (problem == DF_TEXT_HAS_FRACTION) return "; `decimal(0)` reads whole numbers such as 2.0, and `float` any";
    if (problem != DF_TEXT_MALFORMED) return "";
    if (!style->decimal_comma && memchr(text.data, ',', text.size))
        return "; a number has no thousands separators, and a decimal comma only where `;` separates "
               "cells" PLAIN_OR_STRING;
    return "; a number has only a leading sign, ASCII digits and one decimal mark" PLAIN_OR_STRING;
}

const char *df_advice_on_text(const df_reading *reading, df_str text, const df_type *type, df_text_problem problem) {
    if (df_is_mere_word(text)) return "";
    switch (type->kind) {
    case DF_INT:
    case DF_FLOAT:
    case DF_DECIMAL: return advice_on_number(reading->style, text, problem);
    case DF_TIMESTAMP:
        return reading->style->time_format ? advice_on_misfit(reading->arena, text)
                                           : advice_on_time(reading->arena, text, problem);
    default: return "";
    }
}
