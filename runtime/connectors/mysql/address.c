#include "runtime/connectors/mysql/address.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/values/scanner.h"

/* Undoes its %XX in place. Empty text gives NULL. */
static bool take(char *text, const char **value) {
    *value = text && *text ? text : NULL;
    char *to = text;
    for (const char *next = text; text && *next; next++) {
        if (*next != '%') {
            *to++ = *next;
            continue;
        }
        int high = df_hex_value(next[1]), low = high < 0 ? -1 : df_hex_value(next[2]);
        if (low < 0 || high + low == 0) return false;
        *to++ = (char)(high * 16 + low);
        next += 2;
    }
    if (text) *to = '\0';
    return true;
}

/* Ends the text there, and returns what followed. */
static char *cut_at(char *mark) { return mark ? *mark = '\0', mark + 1 : NULL; }

static bool take_tls(df_mysql_address *address, const char *mode) {
    static const char *const modes[] = {[DF_TLS_PREFERRED] = "preferred",
                                        [DF_TLS_DISABLED] = "disabled",
                                        [DF_TLS_REQUIRED] = "required",
                                        [DF_TLS_VERIFIED] = "verify_identity"};
    for (address->tls = 0; address->tls < DF_COUNT(modes); address->tls++)
        if (strcasecmp(mode, modes[address->tls]) == 0) return true;
    return false;
}

static bool take_options(df_mysql_address *address, char *options) {
    const char *mode = NULL;
    for (char *name; (name = strsep(&options, "&"));) {
        char *text = cut_at(strchr(name, '='));
        const char **value = !strcmp(name, "ssl-mode")   ? &mode
                             : !strcmp(name, "ssl-ca")   ? &address->authority
                             : !strcmp(name, "ssl-cert") ? &address->certificate
                             : !strcmp(name, "ssl-key")  ? &address->key
                             : !strcmp(name, "socket")   ? &address->socket
                                                         : NULL;
        if (!value || !take(text, value)) return false;
    }
    return take_tls(address, mode ? mode : address->authority ? "verify_identity" : "preferred");
}

static bool take_host(df_mysql_address *address, char *host) {
    char *bracket = *host == '[' ? strchr(host++, ']') : NULL, *rest = bracket ? cut_at(bracket) : host;
    char *port = cut_at(strchr(rest, ':')), *end = "";
    unsigned long number = port ? strtoul(port, &end, 10) : 3306;
    address->port = (unsigned)number;
    return !*end && number && number <= UINT16_MAX && take(host, &address->host);
}

static bool take_address(df_mysql_address *address, char *text) {
    char *options = cut_at(strchr(text, '?')), *database = cut_at(strchr(text, '/'));
    /* The rest of a password with a / or a ? in it would be shown as something else. */
    if ((options && strchr(options, '@')) || (database && strchr(database, '@'))) return false;
    char *host = cut_at(strrchr(text, '@')), *password = host ? cut_at(strchr(text, ':')) : NULL;
    return take(host ? text : NULL, &address->user) && take(password, &address->password) &&
           take_host(address, host ? host : text) && take(database, &address->database) &&
           take_options(address, options);
}

bool df_mysql_address_parse(df_mysql_address *address, df_arena *arena, const char *dsn, df_status *status) {
    *address = (df_mysql_address){0};
    bool has_scheme =
        !strncmp(dsn, "mysql://", strlen("mysql://")) || !strncmp(dsn, "mariadb://", strlen("mariadb://"));
    if (has_scheme && take_address(address, df_arena_printf(arena, "%s", strchr(dsn, ':') + strlen("://")))) {
        if (!address->host) address->host = "localhost";
        return true;
    }
    return df_fail(
        status, DF_BAD_USAGE,
        "`dsn` is not an address of MySQL\n"
        "  hint: write `mysql://USER:PASSWORD@HOST:PORT/DATABASE`, with %%2F for a / in the password, %%3F for "
        "a ? and %%25 for a %%; it may end in `?` and any of socket, ssl-ca, ssl-cert, ssl-key and ssl-mode "
        "(disabled, preferred, required or verify_identity)");
}
