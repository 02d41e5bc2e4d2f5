/* What to do about text that cannot be read as a scalar. */
#pragma once

#include "runtime/formats/reading.h"

/* The end of a message, from its `;` on, or nothing. */
const char *df_advice_on_text(const df_reading *reading, df_str text, const df_type *type, df_text_problem problem);

bool df_has_digit(df_str text);
