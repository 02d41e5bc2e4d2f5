/* How a fault in generated code becomes the failure of its stage. dflow/stage.h has the call for a fault on a row. */
#pragma once

#include <dflow/stage.h>

/* For one in an aggregator's `merge`, which has no row to show. Returns false. */
bool df_stage_fail_in_merge(df_stage *stage);
