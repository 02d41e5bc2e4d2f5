#include "runtime/connectors/file/warnings.h"

#include <inttypes.h>
#include <pthread.h>

#include "runtime/base/log.h"

enum { MOST_WARNINGS = 64 };

static bool is_news(uint64_t topic) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static uint64_t voiced[MOST_WARNINGS];
    static size_t voiced_count;
    pthread_mutex_lock(&lock);
    bool is_new = voiced_count < MOST_WARNINGS;
    for (size_t i = 0; i < voiced_count; i++) is_new &= voiced[i] != topic;
    if (is_new) voiced[voiced_count++] = topic;
    pthread_mutex_unlock(&lock);
    return is_new;
}

void df_warn_of_doubts(const char *input_name, const df_preamble *preamble) {
    for (const df_doubt *doubt = preamble->doubts; doubt < preamble->doubts + preamble->doubt_count; doubt++)
        if (is_news(doubt->topic))
            df_say(df_process_log, DF_WARNING, "%s:%" PRIu32 ": %s", input_name, doubt->line + 1, doubt->text);
}
