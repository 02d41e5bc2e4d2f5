/* The limits on a program's size once it is expanded. */
#pragma once

#include "compiler/checker/checker.h"

/* These are false once a limit has been passed, which they report once. */
bool spend_nodes(Checker *checker, size_t count, Span span);
bool type_is_within_limits(Checker *checker, const Type *type, Span span);
/* If this is true, the caller lowers `checker->depth` when it is done. */
bool descend(Checker *checker, Span span);
