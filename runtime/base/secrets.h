/* Keeping secrets out of messages. */
#pragma once

#include <dflow/arena.h>
#include <dflow/value.h>

/* Of a client library. */
bool df_is_secret_setting(df_str name);
/* An argument that was not expected, cut off where a password may follow. */
const char *df_without_password(df_arena *arena, const char *argument);
