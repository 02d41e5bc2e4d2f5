/* Ending the job from where no status can be returned, for want of something outside such as memory. */
#pragma once

#include <dflow/base.h>

/* With exit status 3. It allocates nothing. `problem` is plain words that need no escaping, and `error` an `errno`
 * to follow them, or 0. */
_Noreturn void df_give_up(const char *problem, int error);

enum { DF_LAST_WORDS_BYTES = 160 };

/* For a host that has its own way to tell of that, or must outlive it. It does not return, and is set before any thread
 * is started. */
extern void (*df_on_giving_up)(const char *message);
