#include "runtime/monitor/news.h"

#include <string.h>

#include <dflow/time.h>

#include "runtime/base/checksum.h"

#define SETTLING_TIME DF_SECOND
/* After so long without it, the same finding is news again. */
#define MEMORY DF_MINUTE
/* One that keeps changing is told ever less often. */
#define FIRST_PAUSE (5 * DF_SECOND)
#define LONGEST_PAUSE (30 * DF_MINUTE)

static void note(df_news *news, uint32_t subject, int64_t now) {
    int64_t absence = news->has_been_seen ? now - news->seen_at : DF_END_OF_TIME;
    if (absence >= LONGEST_PAUSE) news->pause = 0;
    if (absence >= MEMORY) news->has_been_told = false;
    if (absence > SETTLING_TIME || subject != news->subject) news->seen_since = now;
    news->has_been_seen = true;
    news->subject = subject;
    news->seen_at = now;
}

bool df_is_news(df_news *news, const char *subject, int64_t now) {
    note(news, df_checksum(0, subject, strlen(subject)), now);
    bool is_known = news->has_been_told && news->subject == news->told_subject;
    if (is_known || now - news->seen_since < SETTLING_TIME || now - news->told_at < news->pause) return false;
    news->has_been_told = true;
    news->told_subject = news->subject;
    news->told_at = now;
    news->pause = news->pause ? df_least(2 * news->pause, LONGEST_PAUSE) : FIRST_PAUSE;
    return true;
}
