/* Puts into words why the parser could not take a token. */
#pragma once

#include "compiler/base/diag.h"
#include "compiler/syntax/token.h"

typedef struct Mistake {
    const Tokens *tokens;
    size_t at;            /* The token that did not fit. */
    bool ends_early;      /* The declaration ends before that token, which belongs to the next one. */
    const bool *expected; /* For each kind of token, whether it would have fitted. */
    const Token *bracket; /* The innermost one that is open, or NULL. */
} Mistake;

void mistake_report(Diags *diags, const Mistake *mistake);

/* If this is a habit from another language or a known trap, hints what to write instead and returns true. */
bool mistake_advise(Diag *diag, const Mistake *mistake);
