/* Tells the user of a format's doubts about an input. */
#pragma once

#include <dflow/format.h>

/* A process voices each doubt once, however many inputs raise it. Any thread may call it. */
void df_warn_of_doubts(const char *input_name, const df_preamble *preamble);
