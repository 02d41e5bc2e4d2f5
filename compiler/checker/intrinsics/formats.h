/* What a format asks of the source or sink that it is given to. */
#pragma once

#include "compiler/checker/streams.h"

/* Reports what cannot work, and gives a source the `table_key` that its format names. */
void apply_format(Checker *checker, const Setting *format, Node *node);
