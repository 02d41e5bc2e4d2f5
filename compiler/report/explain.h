/* The manual's entry for each rule. */
#pragma once

#include <dflow/buffer.h>

#include "compiler/base/rule.h"

void explain_rule(df_buffer *out, const Rule *rule);
/* A line for each rule. */
void explain_list(df_buffer *out);
/* The text of docs/rules.md. */
void explain_manual(df_buffer *out);
