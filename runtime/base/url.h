/* The addresses of HTTP servers. Results live in the arena. */
#pragma once

#include <dflow/arena.h>
#include <dflow/status.h>

typedef struct df_url {
    const char *address;       /* Without a login, and with no slash at its end. */
    const char *authorization; /* The header's value for that login, or NULL. */
} df_url;

/* Fails with DF_BAD_USAGE, naming the argument and not its text. */
bool df_url_parse(df_url *url, df_arena *arena, const char *argument, const char *text, df_status *status);

const char *df_url_escape(df_arena *arena, const char *text, bool keeps_slashes);
/* In place. Returns the size that is left. */
size_t df_url_unescape(char *text);
