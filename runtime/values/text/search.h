#pragma once

#include <dflow/value.h>

/* Where `part`, which is not empty, first occurs in [from, end), or NULL. Linear in the text. */
const char *df_find_str(const char *from, const char *end, df_str part);
