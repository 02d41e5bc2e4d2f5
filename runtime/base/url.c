#include "runtime/base/url.h"

#include <ctype.h>
#include <nettle/base64.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

size_t df_url_unescape(char *text) {
    char *end = text;
    for (const char *next = text; *next;) {
        bool is_escape = *next == '%' && isxdigit((uint8_t)next[1]) && isxdigit((uint8_t)next[2]);
        *end++ = (char)(is_escape ? strtol((char[]){next[1], next[2], 0}, NULL, 16) : *next);
        next += is_escape ? 3 : 1;
    }
    *end = '\0';
    return (size_t)(end - text);
}

static const char *basic_authorization(df_arena *arena, const char *login, const char *end) {
    char *plain = df_arena_text(arena, login, (size_t)(end - login));
    size_t size = df_url_unescape(plain);
    char *encoded = df_arena_zeroed(arena, BASE64_ENCODE_RAW_LENGTH(size) + 1);
    base64_encode_raw(encoded, size, (const uint8_t *)plain);
    return df_arena_printf(arena, "Basic %s", encoded);
}

/* A login reaches to the last `@`, since people paste secrets that hold `/` and `@` as they are. */
bool df_url_parse(df_url *url, df_arena *arena, const char *argument, const char *text, df_status *status) {
    if (strncasecmp(text, "http://", strlen("http://")) != 0 && strncasecmp(text, "https://", strlen("https://")) != 0)
        return df_fail(status, DF_BAD_USAGE, "`%s` must start with http:// or https://", argument);
    const char *login = strchr(text, ':') + strlen("://"), *at = strrchr(text, '@'), *host = at ? at + 1 : login;
    size_t size = strlen(host);
    while (size && host[size - 1] == '/') size--;
    url->address = df_arena_printf(arena, "%.*s%.*s", (int)(login - text), text, (int)size, host);
    url->authorization = at ? basic_authorization(arena, login, at) : NULL;
    return true;
}

const char *df_url_escape(df_arena *arena, const char *text, bool keeps_slashes) {
    static const char plain[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~";
    char *start = df_arena_bytes(arena, 3 * strlen(text) + 1), *end = start;
    for (const unsigned char *each = (const unsigned char *)text; *each; each++) {
        if (strchr(plain, *each) || (keeps_slashes && *each == '/')) {
            *end++ = (char)*each;
        } else {
            *end++ = '%';
            *end++ = "0123456789ABCDEF"[*each >> 4];
            *end++ = "0123456789ABCDEF"[*each & 15];
        }
    }
    *end = '\0';
    return start;
}
