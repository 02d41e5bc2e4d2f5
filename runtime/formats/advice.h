/* What to do about text that cannot be read as a scalar. */
#pragma once

#include "runtime/formats/reading.h"

/* The end of a message, from its `;` on, or nothing. */
const char *df_advice_on_text(const df_reading *reading, df_str text, const df_type *type, df_text_problem problem);

/* Whether it is no spelling of a number or time: it has no digit, or is a spreadsheet's error such as #DIV/0!. */
bool df_is_mere_word(df_str text);
