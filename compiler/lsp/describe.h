/* Declarations and types as an editor shows them: dflow text, without Markdown. */
#pragma once

#include "compiler/checker/checker.h"

/* Of a function, aggregator or operator, as written, on one line unless `may_wrap`. */
const char *describe_signature(df_arena *arena, const Entity *entity, bool may_wrap);
/* A record, or the row of a stream, has a line for each field, however many there are. */
const char *describe_type(Checker *checker, const Type *type);
/* The comment lines that say what its type does not: whether it is a table, its key and its window. */
const char *describe_stream(Checker *checker, const Stream *stream);
/* `source`, `let` and so on, with a space after it. */
const char *describe_kind(const Entity *entity);
/* In backticks unless it is a plain word; and if it is a reserved one, unless it names a field or an argument. */
const char *name_as_written(df_arena *arena, const char *name, bool is_label);
