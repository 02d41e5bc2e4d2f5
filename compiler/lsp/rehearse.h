/* The checker types a function over streams only where it is called. This checks each such body once more, with streams
 * made up from its parameters' types, so that there are sightings of its rows even if nothing calls it. */
#pragma once

#include "compiler/checker/checker.h"

/* For a checker that has finished. Findings are dropped: a real argument may have more than its parameter says. */
void rehearse_functions(Checker *checker);
