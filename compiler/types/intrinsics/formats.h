/* What a format asks of the source or sink that it is given to. */
#pragma once

#include "compiler/graph/streams.h"

/* Reports what cannot work, and gives a source the `table_key` that its format names. */
void apply_format(Checker *checker, const Call *connector, const Setting *format, Node *node);
