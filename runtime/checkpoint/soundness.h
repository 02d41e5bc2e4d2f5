/* A checksum shows that bytes are as they were written, and not that they were written by this dflow. The readers of
 * dflow/wire.h check no bounds, so what a checkpoint holds passes these first. */
#pragma once

#include "runtime/checkpoint/manifest.h"

/* Whether the bytes are one whole value of the type; or any number of them, as an operator's state is. */
bool df_is_sound_value(df_cursor bytes, const df_type *type);
bool df_is_sound_state(df_cursor bytes, const df_type *type);
bool df_is_sound_schema(df_str saved);
/* Whether its schemas are types, and its sizes and places could be right. */
bool df_is_sound_manifest(const df_manifest *manifest);
