/* The functions of libpq. */
#pragma once

#include <libpq-fe.h>

#include "runtime/base/shared_library.h"

#define DF_LIBPQ_FUNCTIONS(EACH) \
    EACH(conninfoParse)          \
    EACH(conninfoFree)           \
    EACH(connectdbParams)        \
    EACH(pingParams)             \
    EACH(setErrorVerbosity)      \
    EACH(reset)                  \
    EACH(finish)                 \
    EACH(status)                 \
    EACH(serverVersion)          \
    EACH(backendPID)             \
    EACH(errorMessage)           \
    EACH(setNoticeReceiver)      \
    EACH(socket)                 \
    EACH(setnonblocking)         \
    EACH(flush)                  \
    EACH(consumeInput)           \
    EACH(isBusy)                 \
    EACH(sendQuery)              \
    EACH(sendQueryParams)        \
    EACH(getResult)              \
    EACH(resultStatus)           \
    EACH(resultErrorField)       \
    EACH(ntuples)                \
    EACH(getvalue)               \
    EACH(clear)                  \
    EACH(putCopyData)            \
    EACH(putCopyEnd)             \
    EACH(getCopyData)            \
    EACH(freemem)

typedef struct df_libpq_calls {
#define DF_DECLARE(name) DF_FUNCTION(PQ, name);
    DF_LIBPQ_FUNCTIONS(DF_DECLARE)
#undef DF_DECLARE
} df_libpq_calls;

/* Ready once `df_libpq_load` has succeeded. */
extern df_libpq_calls df_libpq;

/* Any thread. */
bool df_libpq_load(df_status *status);
