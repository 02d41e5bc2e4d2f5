/* Copies a local file to S3, where it appears whole or not at all. */
#pragma once

#include <dflow/status.h>

/* Tries the credentials and the bucket, so that a job does not learn of a mistake only at its end. */
bool df_remote_output_check(const char *place, df_status *status);
/* Sends all of the file, whatever the descriptor's position. */
bool df_remote_output_send(const char *place, int descriptor, df_status *status);
