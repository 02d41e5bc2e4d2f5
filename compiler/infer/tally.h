/* Finds the types of scalars that are written as text, with the parsers that a job uses. */
#pragma once

#include "compiler/infer/proposal.h"

/* What the values of one column or key have been. Missing ones are not given to it. A zeroed one has seen none. */
typedef struct Tally {
    size_t count, bool_count, number_count, time_count;
    df_str other;         /* The first that was none of those, or had no pattern in common with the times before it. */
    size_t dressed_count; /* Of those that are numbers to a person, such as 1,234.50 or $5. */

    /* Of the numbers. */
    df_str code; /* The first with a leading zero, or that looks like a telephone number. */
    bool has_non_int, has_exponent, has_point, has_comma, has_non_seconds, has_non_millis;
    int least_scale, most_scale, most_whole_digits, most_digits;

    /* Of the times. */
    Vec(struct TimePattern *) patterns; /* That all of them fit, the likeliest first. */
    bool lacks_offset;
} Tally;

/* The tallies of one row type, which has a single `timeFormat`. Its lists start empty. */
typedef struct Census {
    df_arena *arena;
    bool has_decimal_comma;  /* A comma may start a fraction. */
    bool uses_decimal_comma; /* In some column it does. */
    Vec(struct TimePattern *) patterns;
    Vec(struct TimeField) time_fields;
} Census;

/* `text` must last. The first two say whether it is of their kind, and count it only then. */
bool tally_literal(const Census *census, Tally *tally, df_str text); /* A number or a bool. */
bool tally_time(Census *census, Tally *tally, df_str text);
void tally_other(Tally *tally, df_str text);
/* Tries each in turn. False if it is mere text. */
bool tally_any(Census *census, Tally *tally, df_str text);
/* Whether none was mere text. */
bool tally_is_typed(const Tally *tally);

Shape *census_shape(Census *census, const Tally *tally);
/* After the last shape: takes the format that reads most times, and turns the other times into strings. */
void census_choose_time_format(Census *census, Proposal *proposal);
