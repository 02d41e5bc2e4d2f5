#include "runtime/values/messages.h"

df_shown df_show_float(double value) {
    df_shown shown;
    *df_print_float(shown.text, value) = '\0';
    return shown;
}

df_shown df_show_decimal(df_decimal value, int scale) {
    df_shown shown;
    *df_print_decimal(shown.text, value, scale) = '\0';
    return shown;
}

df_shown df_show_text(df_str text) {
    df_shown shown;
    *df_print_excerpt(shown.text, text) = '\0';
    return shown;
}
