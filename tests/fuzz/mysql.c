/* MySQL's binary log: a choice of table, and then a part for each event. The client library's table of calls is filled
 * from here, so there is no connection. */
#include <stdlib.h>
#include <string.h>

#include "runtime/connectors/mysql/source.h"
#include "tests/fuzz/support/capturing.h"

static const char *const rows[] = {
    "{id:i,count:i?,text:s?,latin:s?,uuid:s?,blob:y?,ratio:f?,price:d?,at:t?,span:u?}",
    "{id:i,extra:j?}",
};

static df_str unsent;

/* Each starts with a zero byte. One that is too short ends the log. */
static unsigned long give_event(MYSQL *connection) {
    df_str event = take_part(&unsent);
    free(connection->net.read_pos);
    connection->net.read_pos = df_allocate(1 + event.size + 1);
    memcpy(connection->net.read_pos + 1, event.data, event.size);
    return 1 + event.size;
}

static const void *own_part(size_t column) {
    static const df_mysql_column columns[] = {
        [1] = {.is_unsigned = true}, [3] = {.is_latin1 = true}, [4] = {.is_uuid = true}};
    return &columns[column < DF_COUNT(columns) ? column : 0];
}

bool fuzz(df_arena *arena, df_str input) {
    df_libmariadb.mysql_net_read_packet = give_event;
    Capture capture;
    capture_open(&capture, TAKE_ONE_OF(&input, rows), own_part);
    unsent = input;
    MYSQL *connection = DF_NEW(arena, MYSQL);
    df_mysql_source source = {&capture.link, .connections[DF_FOR_LOG].handle = connection, .name = {"d", "t"},
                              .log_stem = "log.", .log.file = 1};
    capture_log(&capture, &source, df_mysql_next_event);
    free(connection->net.read_pos);
    df_mysql_rows_free(&source.log.rows);
    return capture_close(&capture);
}
