/* Which findings are worth a line in the log: those that have lasted a moment and have not just been told. */
#pragma once

#include "runtime/monitor/diagnosis.h"

/* What is remembered of one kind of finding about one stage. A zeroed one has never been seen. */
typedef struct df_news {
    bool has_been_seen, has_been_told;
    uint32_t subject, told_subject; /* Checksums. */
    int64_t seen_since, seen_at;
    int64_t told_at, pause;
} df_news;

/* For each sample that has the finding. True if it is to be told now. */
bool df_is_news(df_news *news, const char *subject, int64_t now);
