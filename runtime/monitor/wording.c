#include "runtime/monitor/wording.h"

#include <inttypes.h>
#include <string.h>

#include <dflow/json.h>
#include <dflow/print.h>
#include <dflow/time.h>

#include "runtime/values/text/utf8.h"

const char *df_whole_count(df_arena *arena, uint64_t count) {
    if (count < 1000) return df_arena_printf(arena, "%" PRIu64, count);
    return df_arena_printf(arena, "%s,%03" PRIu64, df_whole_count(arena, count / 1000), count % 1000);
}

const char *df_rough_count(df_arena *arena, double count) {
    if (count < 999.5) return df_arena_printf(arena, "%.0f", count);
    const char *unit = "kMGTPE";
    for (count /= 1000; count >= 999.5 && unit[1]; count /= 1000) unit++;
    return df_arena_printf(arena, "%.*f%c", (count < 99.95) + (count < 9.995), count, *unit);
}

const char *df_rough_duration(df_arena *arena, int64_t micros) {
    static const struct {
        char name;
        int64_t micros;
    } units[] = {{'d', DF_DAY}, {'h', DF_HOUR}, {'m', DF_MINUTE}, {'s', DF_SECOND}};
    for (size_t i = 0; i + 1 < DF_COUNT(units); i++)
        if (micros >= units[i].micros)
            return df_arena_printf(arena, "%" PRId64 "%c%02" PRId64 "%c", micros / units[i].micros, units[i].name,
                                   micros % units[i].micros / units[i + 1].micros, units[i + 1].name);
    if (micros < DF_SECOND) return df_arena_printf(arena, "%" PRId64 "ms", micros / DF_MILLISECOND);
    return df_arena_printf(arena, "%" PRId64 "s", micros / DF_SECOND);
}

const char *df_summary_text(df_arena *arena, df_totals rows, int64_t took, bool has_finished) {
    const char *time = took >= DF_SECOND && took < DF_MINUTE ? df_arena_printf(arena, "%.1fs", (double)took / DF_SECOND)
                                                             : df_rough_duration(arena, took);
    return df_arena_printf(arena, "%s %s: %s %s read, %s written, %s late, %s rejected",
                           has_finished ? "finished in" : "ran for", time, df_whole_count(arena, rows.read),
                           rows.read == 1 ? "row" : "rows", df_whole_count(arena, rows.written),
                           df_whole_count(arena, rows.late), df_whole_count(arena, rows.rejected));
}

int df_percent(double share) { return share < 0 ? 0 : share > 1 ? 100 : (int)(100 * share + 0.5); }

static df_str padded(df_arena *arena, const char *text) {
    return (df_str){df_arena_text(arena, text, strlen(text)), strlen(text)};
}

static const char *keep(df_arena *arena, df_buffer *text) {
    const char *kept = df_arena_text(arena, text->size ? text->data : "", text->size);
    df_buffer_free(text);
    return kept;
}

/* Of a valid code point. */
static bool is_control(const char *start) {
    const unsigned char *bytes = (const unsigned char *)start;
    return bytes[0] < 0x20 || bytes[0] == 0x7f || (bytes[0] == 0xc2 && bytes[1] < 0xa0);
}

const char *df_printable(df_arena *arena, const char *text, size_t most) {
    df_buffer shown = {0};
    df_str rest = padded(arena, text);
    for (size_t size; rest.size && shown.size < most; rest = (df_str){rest.data + size, rest.size - size}) {
        size = df_utf8_first_size(rest);
        if (size && !is_control(rest.data)) {
            df_buffer_append(&shown, rest.data, size);
        } else {
            df_buffer_printf(&shown, "\\x%02x", (unsigned char)*rest.data);
            size = 1;
        }
    }
    if (rest.size) df_buffer_append_text(&shown, "...");
    return keep(arena, &shown);
}

const char *df_json_quoted(df_arena *arena, const char *text) {
    df_str bytes = padded(arena, text);
    char *valid = df_arena_bytes(arena, DF_BYTES_GROWTH * bytes.size);
    df_buffer quoted = {0};
    df_json_write_string(&quoted, (df_str){valid, (size_t)(df_print_bytes(valid, bytes) - valid)});
    return keep(arena, &quoted);
}
