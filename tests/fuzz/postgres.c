/* What PostgreSQL sends for a table: a choice of its log or a snapshot, and then a part for each message. The calls
 * that would use a connection come here instead. */
#include <stdlib.h>
#include <string.h>

#include "runtime/connectors/postgres/source/source.h"
#include "tests/fuzz/support/capturing.h"

#define ROW "{id:i,flag:b?,ratio:f?,price:d?,text:s?,hex:y?,at:t?,span:u?,extra:j?,tags:[s?]?,spans:[u]?,place:{n:i}?}"

enum { LOG, SNAPSHOT, KIND_COUNT, TABLE_OID = 1 };

static df_str unsent;

__typeof__(df_pg_receive) give_message __asm__("__wrap_df_pg_receive");

/* As from libpq, it has a zero byte after it and no padding. */
bool give_message(df_pg_source *source, df_cdc_role role, df_str *message, bool *has_ended) {
    (void)role;
    df_str part = take_part(&unsent);
    free(source->message);
    source->message = memcpy(df_allocate(part.size + 1), part.data, part.size);
    *has_ended = !part.size;
    *message = *has_ended ? (df_str){0} : (df_str){source->message, part.size};
    return true;
}

static int take_message(PGconn *connection, const char *message, int size) {
    (void)connection, (void)message, (void)size;
    return 1;
}

static int flush(PGconn *connection) { return (void)connection, 0; }

static const void *own_part(size_t column) {
    static const df_pg_column any = {0};
    return (void)column, &any;
}

bool fuzz(df_arena *arena, df_str input) {
    (void)arena;
    df_libpq = (df_libpq_calls){.putCopyData = take_message, .flush = flush};
    size_t kind = take_choice(&input, KIND_COUNT);
    unsent = input;
    Capture capture;
    capture_open(&capture, ROW, own_part);
    df_pg_source source = {&capture.link, .table_oid = TABLE_OID};
    df_buffer_reserve(&source.cells, 2 * capture.link.table.column_count * sizeof(df_str));
    if (kind == LOG) capture_log(&capture, &source, df_pg_next_event);
    for (const df_str *cells; kind == SNAPSHOT && df_pg_next_row(&source, &cells) && cells;)
        capture_row(&capture, cells, false);
    free(source.message);
    df_buffer_free(&source.cells);
    df_buffer_free(&source.places);
    return capture_close(&capture);
}
