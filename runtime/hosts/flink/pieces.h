/* An instance's state, as pieces that Flink stores by key group. Each group's first piece describes itself, since any
 * instance may be given any group. Readers have only group 0, and each is given the pieces of all. */
#pragma once

#include "runtime/hosts/flink/instance.h"

/* Gives the group's next piece from the sealed snapshot. False if there is none, and after a failure. */
bool df_flink_save_piece(df_flink_instance *instance, uint32_t group, df_buffer *piece, df_status *status);
bool df_flink_restore_piece(df_flink_instance *instance, df_str piece, df_status *status);
