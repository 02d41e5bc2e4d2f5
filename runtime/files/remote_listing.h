/* The objects that a source's `s3://` path names, by the rules for local files. */
#pragma once

#include "runtime/files/listing.h"

/* A prefix with nothing under it is a failure, since S3 has no empty folders to tell it from a mistake. */
bool df_list_remote_files(df_arena *arena, const char *place, df_listing *listing, df_status *status);
