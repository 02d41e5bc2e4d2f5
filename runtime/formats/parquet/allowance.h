/* A few bytes can stand for a great many, in each of any number of columns. So all the pages and values that are held
 * of one file are borrowed against one allowance, which grows with the size of the file. Any threads at once. */
#pragma once

#include <stdatomic.h>

#include "runtime/formats/binary/decoding.h"

typedef struct parquet_allowance {
    int64_t whole;
    _Atomic int64_t left;
} parquet_allowance;

/* What one holder has borrowed. A zeroed one is ready. */
typedef struct parquet_debt {
    parquet_allowance *lender;
    int64_t bytes;
} parquet_debt;

/* False, with nothing borrowed, if there is not so much left. */
DF_INLINE bool df_parquet_borrow(parquet_allowance *lender, parquet_debt *debt, size_t bytes) {
    int64_t left = lender->left;
    do {
        if (bytes > (size_t)left) return false;
    } while (bytes && !atomic_compare_exchange_weak(&lender->left, &left, left - (int64_t)bytes));
    *debt = (parquet_debt){lender, debt->bytes + (int64_t)bytes};
    return true;
}

DF_INLINE void df_parquet_repay(parquet_debt *debt) {
    if (debt->bytes) debt->lender->left += debt->bytes;
    debt->bytes = 0;
}
