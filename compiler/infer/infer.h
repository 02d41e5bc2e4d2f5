/* `dflow infer`: from a sample file to a pipeline that reads it. Each format proposes a row type, and then the
 * runtime's own reader tries that on the sample. */
#pragma once

#include <dflow/buffer.h>
#include <dflow/status.h>

/* `path` is as for `fromFile`. If only some records are at fault, this appends the pipeline and still fails. */
bool infer_pipeline(const char *path, df_buffer *out, df_status *status);
