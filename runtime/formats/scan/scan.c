#include "runtime/formats/scan/scan.h"

#include <stdlib.h>
#include <string.h>

const df_kernels *df_choose_kernels(void) {
    const char *portable = getenv("DFLOW_PORTABLE");
    if (portable && strcmp(portable, "1") == 0) return &df_portable_kernels;
    const df_kernels *avx2 = df_avx2_kernels();
    return avx2 ? avx2 : &df_portable_kernels;
}

void df_parse_ahead(const df_kernels *kernels, const df_records *records, size_t cell, const df_type *type,
                    int64_t *numbers) {
    if (type->kind == DF_OPTIONAL) type = type->item;
    df_column column = {records->text, records->bounds + records->places[cell], records->stride, records->remaining};
    numbers += cell * DF_RUN_RECORDS;
    if (type->kind == DF_TIMESTAMP && records->style->time_format)
        for (size_t i = 0; i < column.count; i++) numbers[i] = DF_NO_NUMBER;
    else if (type->kind == DF_INT || type->kind == DF_FLOAT || type->kind == DF_DECIMAL || type->kind == DF_TIMESTAMP)
        kernels->parse_numbers(column, type, records->style, numbers);
}
