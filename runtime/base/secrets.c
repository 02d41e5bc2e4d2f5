#include "runtime/base/secrets.h"

#include <string.h>

bool df_is_secret_setting(df_str name) {
    static const char *const signs[] = {"password", "passphrase",  "secret",
                                        "key.pem",  "jaas.config", "oauthbearer.config"};
    for (size_t i = 0; i < DF_COUNT(signs); i++)
        if (memmem(name.data, name.size, signs[i], strlen(signs[i]))) return true;
    return false;
}

const char *df_without_password(df_arena *arena, const char *argument) {
    static const char *const signs[] = {"://", "password="};
    for (size_t i = 0; i < DF_COUNT(signs); i++) {
        const char *sign = strstr(argument, signs[i]);
        if (sign) argument = df_arena_printf(arena, "%.*s%s...", (int)(sign - argument), argument, signs[i]);
    }
    return argument;
}
