/* Names for `toFile` that promise what it does not do. */
#pragma once

#include <dflow/status.h>

/* Fails with DF_BAD_USAGE for "-", for the name of a compressed file, of a pipeline or of another binary format than
 * the one with `extension`, and for a place that is not on disk or S3. */
bool df_check_output_name(const char *path, const char *extension, df_status *status);
