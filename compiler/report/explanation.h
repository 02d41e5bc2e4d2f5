/* The manual's entry for each rule. `dflow explain`, SARIF and docs/rules.md are all made from these. */
#pragma once

#include <dflow/buffer.h>

#include "compiler/base/rule.h"

typedef struct Explanation {
    const char *text;
    /* Whole files. In the wrong one, a comment marks the line of its only finding. */
    const char *wrong, *right;
    bool is_beyond_check; /* `dflow check FILE` alone does not give the finding, so nothing is marked. */
} Explanation;

const Explanation *explanation_of(Rule rule);

void explain_rule(df_buffer *out, Rule rule);
/* A line for each rule. */
void explain_list(df_buffer *out);
/* The text of docs/rules.md. */
void explain_manual(df_buffer *out);
