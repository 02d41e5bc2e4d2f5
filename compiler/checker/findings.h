/* Reporting mistakes where the user can mend them. */
#pragma once

#include "compiler/checker/checker.h"

/* `span`, unless it is in a generic or library body that is being checked for a use: then that use. */
Span blamed_span(const Checker *checker, Span span);

/* Reports at the blamed span, with a note at the other. */
DF_PRINTF(4) Diag *report(Checker *checker, const Rule *rule, Span span, const char *format, ...);
Diag *report_duplicate(Checker *checker, const char *what, AstName later, Span earlier);
/* Adds the name to `seen`; false, after reporting it, if it is there already. */
bool is_new_name(Checker *checker, Table *seen, const char *what, const AstName *name);
void report_maybe_null(Checker *checker, const IrExpr *optional);
void report_unknown_field(Checker *checker, const Type *record, AstName field);

/* Short code in backticks, or else "this value". */
const char *quoted(Checker *checker, Span span);
/* "a stream", "`int`". */
const char *describe_value(Checker *checker, Value value);
