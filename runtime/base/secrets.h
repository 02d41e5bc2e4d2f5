/* Telling which of a client library's settings are secrets. */
#pragma once

#include <dflow/value.h>

bool df_is_secret_setting(df_str name);
