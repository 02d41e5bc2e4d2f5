/* Runs work on a buffer in a child process. Whatever the text makes the compiler do, the server neither grows nor ends
 * nor waits for long. */
#pragma once

#include <dflow/arena.h>
#include <dflow/buffer.h>

/* It need free nothing, and what it changes is forgotten. */
typedef void IsolatedWork(void *argument, df_buffer *out);

/* Appends what the work wrote, with a zero byte after it, and returns NULL; or else says why it did not finish. */
const char *isolate(df_arena *arena, IsolatedWork *work, void *argument, df_buffer *out);
