/* What the layout of a file says about its structure, where the grammar has met a mistake and can say no more. Sound
 * text never comes here, so line breaks and indentation only ever choose between reports. Places are token indices. */
#pragma once

#include "compiler/syntax/builder.h"

/* Must run before the others. */
void outline_match_braces(Tokens *tokens);

/* Where the declaration after the one at `start` begins, or the end of the file. The parser stopped at `stop`, and
 * `was_complete` says whether the declaration could have ended there. The answer may lie before `stop`: the parser
 * takes `sink` for a name when the line above ends in `+`. */
size_t outline_next_declaration(const Tokens *tokens, size_t start, size_t stop, bool was_complete);

/* The `{` of the body that ends the declaration in [start, end), or 0. */
size_t outline_body(const Tokens *tokens, size_t start, size_t end);
/* The first statement, member or step of `body` that begins after `stop`, or 0. */
size_t outline_next_statement(const Tokens *tokens, size_t body, size_t stop);

AstDeclaration *outline_broken_declaration(Builder *builder, const Tokens *tokens, size_t start, size_t end);
