/* Go to definition. */
#pragma once

#include "compiler/lsp/analysis.h"

/* Where a mention's name is declared, or where its field was made. It may be in the library, or have no file. */
Span find_definition(const Analysis *analysis, const Mention *mention);
