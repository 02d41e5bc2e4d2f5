#include <inttypes.h>
#include <stdio.h>

#include <dflow/value.h>

df_str digits(int64_t n) {
    static _Thread_local char text[24];
    return (df_str){text, (size_t)snprintf(text, sizeof text, "%" PRId64, n)};
}

df_str firstByte(df_str text) { return (df_str){text.data, 1}; }

double inverse(double x) { return 1 / x; }
