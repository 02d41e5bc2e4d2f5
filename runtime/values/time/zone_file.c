/* Finding a zone by its name, and decoding its TZif file. */
#include "runtime/values/time/zone.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "runtime/base/fatal.h"
#include "runtime/base/files.h"
#include "runtime/values/messages.h"

enum { HEADER_BYTES = 44, COUNTS_OFFSET = 20, CLOCK_BYTES = 6, LONGEST_NAME = 100, LARGEST_FILE = 256 << 10 };

/* A file has two blocks of these, with 32-bit and then 64-bit times. */
typedef struct block {
    size_t change_count, clock_count, leap_count;
    const char *changes, *clock_indexes, *clocks;
    df_str abbreviations;
} block;

static uint32_t big_endian_32(const char *bytes) {
    uint32_t number;
    memcpy(&number, bytes, sizeof number);
    return __builtin_bswap32(number);
}

static bool scan_block(df_scanner *in, size_t time_bytes, block *data) {
    if (df_scan_rest(in).size < HEADER_BYTES || memcmp(in->next, "TZif", 4) != 0) return false;
    size_t counts[6];
    for (size_t i = 0; i < DF_COUNT(counts); i++) counts[i] = big_endian_32(in->next + COUNTS_OFFSET + 4 * i);
    size_t flags = counts[0] + counts[1], leaps = counts[2], changes = counts[3], clocks = counts[4], text = counts[5];
    size_t size = changes * (time_bytes + 1) + clocks * CLOCK_BYTES + text + leaps * (time_bytes + 4) + flags;
    in->next += HEADER_BYTES;
    if (df_scan_rest(in).size < size || clocks == 0) return false;

    *data = (block){.change_count = changes, .clock_count = clocks, .leap_count = leaps, .changes = in->next};
    data->clock_indexes = data->changes + changes * time_bytes;
    data->clocks = data->clock_indexes + changes;
    data->abbreviations = (df_str){data->clocks + clocks * CLOCK_BYTES, text};
    in->next += size;
    return true;
}

static bool decode_clock(const block *data, size_t index, df_zone_clock *clock) {
    const char *bytes = data->clocks + index * CLOCK_BYTES;
    size_t start = (uint8_t)bytes[5];
    for (size_t i = 0; i < DF_LONGEST_ABBREVIATION && start + i < data->abbreviations.size; i++) {
        char byte = data->abbreviations.data[start + i];
        if (byte <= ' ' || byte > 'z') break;
        clock->abbreviation[i] = byte;
    }
    clock->offset = (int32_t)big_endian_32(bytes);
    return clock->offset > -DF_GREATEST_OFFSET_SECONDS && clock->offset < DF_GREATEST_OFFSET_SECONDS;
}

static bool decode_changes(df_arena *arena, const block *data, df_zone *zone) {
    df_zone_clock *kinds = DF_NEW_ARRAY(arena, df_zone_clock, data->clock_count);
    for (size_t i = 0; i < data->clock_count; i++)
        if (!decode_clock(data, i, &kinds[i])) return false;

    int64_t *changes = DF_NEW_ARRAY(arena, int64_t, data->change_count);
    const df_zone_clock **clocks = DF_NEW_ARRAY(arena, const df_zone_clock *, data->change_count);
    const df_zone_clock *clock = &kinds[0];
    for (size_t i = 0; i < data->change_count; i++) {
        size_t index = (uint8_t)data->clock_indexes[i];
        changes[i] = (int64_t)__builtin_bswap64(df_load64(data->changes + 8 * i));
        if (index >= data->clock_count || (i > 0 && changes[i] <= changes[i - 1])) return false;
        clocks[i] = clock;
        clock = &kinds[index];
    }
    *zone = (df_zone){data->change_count, changes, clocks, .rule.standard = *clock};
    return true;
}

const df_zone *df_zone_decode(df_arena *arena, df_str file) {
    df_scanner in = df_scan(file);
    df_zone *zone = DF_NEW(arena, df_zone);
    block data;
    /* Timestamps do not count leap seconds, so the zones that do (under right/) would be seconds out. */
    if (!scan_block(&in, 4, &data) || !scan_block(&in, 8, &data) || data.leap_count > 0) return NULL;
    if (!decode_changes(arena, &data, zone) || !df_scan_byte(&in, '\n')) return NULL;
    const char *rule_end = memchr(in.next, '\n', df_scan_rest(&in).size);
    if (!rule_end) return NULL;
    df_str rule = {in.next, (size_t)(rule_end - in.next)};
    return rule.size == 0 || df_zone_rule_parse(rule, &zone->rule) ? zone : NULL;
}

static const df_zone *fixed_zone(df_arena *arena, df_str name) {
    df_scanner in = df_scan(name);
    int64_t offset;
    if (!df_scan_offset(&in, &offset) || !df_scan_ended(&in)) return NULL;
    df_zone *zone = DF_NEW(arena, df_zone);
    zone->rule.standard.offset = (int32_t)(offset / DF_SECOND);
    memcpy(zone->rule.standard.abbreviation, name.data, name.size);
    return zone;
}

/* With no dots, a name stays inside the folder. `localtime` is a link out of it, to the machine's own zone. */
static bool is_zone_name(df_str name) {
    if (name.size == 0 || name.size > LONGEST_NAME || !df_is_letter(name.data[0])) return false;
    for (size_t i = 0; i < name.size; i++) {
        char byte = name.data[i];
        if (!df_is_letter(byte) && !df_is_digit(byte) && !(byte && strchr("/_-+", byte))) return false;
    }
    return !df_str_equal(name, DF_STR("localtime"));
}

static const df_zone *read_zone(df_arena *arena, const char *folder, df_str name) {
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/%.*s", folder, (int)name.size, name.data) >= PATH_MAX) return NULL;
    char *bytes = df_reallocate(NULL, LARGEST_FILE);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t size = descriptor < 0 ? -1 : df_read_at(descriptor, bytes, LARGEST_FILE, 0);
    /* That would be no fault of the row that names the zone. */
    if (size < 0 && errno != ENOENT && errno != ENOTDIR && errno != EISDIR)
        df_give_up("cannot read the rules of a time zone", errno);
    const df_zone *zone = size < 0 ? NULL : df_zone_decode(arena, (df_str){bytes, (size_t)size});
    df_free(bytes);
    if (descriptor >= 0) close(descriptor);
    return zone;
}

const df_zone *df_zone_open(df_arena *arena, df_str name, const char **problem) {
    const char *folder = getenv("TZDIR");
    if (!folder || !*folder) folder = "/usr/share/zoneinfo";
    const df_zone *zone = fixed_zone(arena, name);
    if (!zone && is_zone_name(name)) zone = read_zone(arena, folder, name);
    if (zone) return zone;

    const char *advice = read_zone(arena, folder, DF_STR("Europe/Oslo"))
                             ? "expected a name such as \"Europe/Oslo\", or an offset such as \"+02:00\""
                             : "zones with names need the tzdata package, which is not installed";
    *problem = df_arena_printf(arena, "unknown time zone %s: %s", df_show_text(name).text, advice);
    return NULL;
}
