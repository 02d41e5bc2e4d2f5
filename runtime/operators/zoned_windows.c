/* Tumbling windows that follow a zone's clocks. */
#include <dflow/time.h>
#include <dflow/windows.h>

/* Finding a window takes several searches, and most rows fall in one that a row before them did. */
enum { RECENT_WINDOWS = 8 };

typedef struct recent_windows {
    df_arena arena;
    df_buffer zones; /* Of named_zone. */
    struct recent_window {
        df_windows windows;
        df_time_span span;
    } items[RECENT_WINDOWS];
    size_t next;
} recent_windows;

typedef struct named_zone {
    df_str name;
    const df_zone *zone;
} named_zone;

static void free_recent(void *contents) {
    recent_windows *recent = contents;
    df_arena_free(&recent->arena);
    df_buffer_free(&recent->zones);
    df_free(recent);
}

/* The launch has checked the name. */
static const df_zone *zone_named(recent_windows *recent, df_str name) {
    const named_zone *zones = (const named_zone *)recent->zones.data;
    for (size_t i = 0; i < recent->zones.size / sizeof *zones; i++)
        if (df_str_equal(zones[i].name, name)) return zones[i].zone;
    const char *problem;
    named_zone opened = {name, df_zone_open(&recent->arena, name, &problem)};
    df_buffer_append(&recent->zones, &opened, sizeof opened);
    return opened.zone;
}

static bool holds(const struct recent_window *recent, const df_windows *windows, int64_t time) {
    return time >= recent->span.start && time < recent->span.end && recent->windows.size == windows->size &&
           recent->windows.offset == windows->offset && df_str_equal(recent->windows.zone, windows->zone);
}

static df_time_span span_holding(df_context *context, const df_windows *windows, int64_t time) {
    if (!context->zoned_windows.contents)
        context->zoned_windows = (df_cache){df_allocate(sizeof(recent_windows)), free_recent};
    recent_windows *recent = context->zoned_windows.contents;
    for (size_t i = 0; i < RECENT_WINDOWS; i++)
        if (holds(&recent->items[i], windows, time)) return recent->items[i].span;
    df_time_span span = df_zone_window(zone_named(recent, windows->zone), time, windows->size, windows->offset);
    recent->items[recent->next++ % RECENT_WINDOWS] = (struct recent_window){*windows, span};
    return span;
}

int64_t df_zoned_window_end(df_context *context, const df_windows *windows, int64_t time) {
    return span_holding(context, windows, time).end;
}

int64_t df_window_start(df_context *context, df_windows windows, int64_t end) {
    return windows.zone.data ? span_holding(context, &windows, end - 1).start : end - windows.size;
}
