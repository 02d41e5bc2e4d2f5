#include "runtime/formats/scan/scan.h"

#include <stdlib.h>
#include <string.h>

const df_scanner *df_scanner_choose(void) {
    const char *portable = getenv("DFLOW_PORTABLE");
    if (portable && strcmp(portable, "1") == 0) return &df_scanner_portable;
    const df_scanner *avx2 = df_scanner_avx2();
    return avx2 ? avx2 : &df_scanner_portable;
}
