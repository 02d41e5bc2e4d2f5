/* Libraries that few jobs need are loaded on first use, so that the others run on a machine without them. */
#pragma once

#include <dflow/status.h>

typedef struct df_symbol {
    const char *name;
    size_t offset; /* Of its pointer in the caller's struct. */
} df_symbol;

/* For a struct whose members are named as the functions are, less a prefix:
 *     typedef struct curl_calls { DF_FUNCTION(curl_, easy_init); } curl_calls;
 *     static const df_symbol symbols[] = {DF_SYMBOL(curl_calls, curl_, easy_init), {0}}; */
#define DF_FUNCTION(prefix, member) __typeof__(prefix##member) *member
#define DF_SYMBOL(Calls, prefix, member) \
    { #prefix #member, offsetof(Calls, member) }

typedef struct df_shared_library {
    const char *needed_for;     /* Starts the message of a failure, as in "S3 needs libcurl.so.4". */
    const char *package;        /* Debian's. */
    const char *const *sonames; /* Best first. Ends in NULL. */
    const df_symbol *symbols;   /* Ends in one without a name. */
} df_shared_library;

/* A handle for `dlsym`, or NULL. */
void *df_shared_library_open(const char *soname);

/* Fills `calls` from the first of the sonames that loads, which then stays loaded. Fails with DF_OUTSIDE. */
bool df_shared_library_load(const df_shared_library *library, void *calls, df_status *status);
/* The same unless `*is_loaded`, which it sets. Any thread may call it. */
bool df_shared_library_load_once(const df_shared_library *library, void *calls, bool *is_loaded, df_status *status);
