/* The C compiler and the runtime that jobs are built with. The runtime is found beside dflow's own executable, in
 * ../include and ../lib/dflow. */
#pragma once

#include "compiler/native/process.h"

typedef struct Toolchain {
    Words compile;     /* The command and the flags that every use of it starts with. */
    Words extra_flags; /* The user's DFLOW_CFLAGS, which come last. */
    Words archives;
    Words files; /* The programs, archives and headers that decide what a build gives. */
} Toolchain;

bool toolchain_find(df_arena *arena, Toolchain *toolchain, df_status *status);
/* A command for the C compiler. */
Words toolchain_command(df_arena *arena, const Toolchain *toolchain, Words arguments);
/* The one that holds dflow's bin/. */
const char *installation_folder(df_arena *arena);
