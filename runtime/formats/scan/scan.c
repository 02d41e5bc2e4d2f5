#include "runtime/formats/scan/scan.h"

#include <stdlib.h>
#include <string.h>

const df_kernels *df_choose_kernels(void) {
    const char *portable = getenv("DFLOW_PORTABLE");
    if (portable && strcmp(portable, "1") == 0) return &df_portable_kernels;
    const df_kernels *avx2 = df_avx2_kernels();
    return avx2 ? avx2 : &df_portable_kernels;
}
