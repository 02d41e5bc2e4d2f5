#include <string.h>

#include <dflow/time.h>

#include "runtime/monitor/view.h"
#include "runtime/monitor/wording.h"

enum { SHORTEST_BAR = 10, LONGEST_BAR = 30 };

#define GAP "  "

/* The parts are added in order of worth, and those that find no room are left out. */
typedef struct line {
    df_arena *arena;
    const char *text;
    size_t width;
} line;

static void add(line *self, const char *part) {
    const char *longer = df_arena_printf(self->arena, "%s%s%s", self->text, *self->text ? GAP : "", part);
    if (strlen(longer) <= self->width) self->text = longer;
}

static void add_count(line *self, double count, const char *what) {
    add(self, df_arena_printf(self->arena, "%s %s", df_rough_count(self->arena, count), what));
}

static void add_rows(line *self, const df_view *view) {
    df_totals totals = df_sample_totals(view->job->plan, view->latest);
    uint64_t growth = totals.read - df_sample_totals(view->job->plan, view->recent).read;
    add_count(self, df_rate(view->recent, view->latest, growth), "rows/s");
    add_count(self, (double)totals.read, "read");
    add_count(self, (double)totals.written, "written");
    if (totals.late) add_count(self, (double)totals.late, "late");
    if (totals.rejected) add_count(self, (double)totals.rejected, "rejected");
}

static const char *draw_bar(df_arena *arena, double progress, size_t width) {
    char cells[LONGEST_BAR];
    memset(cells, '-', width);
    memset(cells, '#', (size_t)(progress * (double)width));
    return df_arena_printf(arena, "[%.*s]", (int)width, cells);
}

static void add_progress(line *self, const df_view *view, double progress) {
    size_t bar_width = (size_t)df_least((int64_t)self->width / 4, LONGEST_BAR);
    if (bar_width >= SHORTEST_BAR) add(self, draw_bar(self->arena, progress, bar_width));
    add(self, df_arena_printf(self->arena, "%d%%", (int)(100 * progress)));
    int64_t left = df_time_left(view->job->plan, view->earlier, view->latest);
    if (progress >= 1) add(self, "finishing");
    if (left >= 0) add(self, df_arena_printf(self->arena, "%s left", df_rough_duration(self->arena, left + DF_SECOND)));
}

static void add_age(line *self, const df_view *view) {
    int64_t age = df_greatest(view->latest->clock - view->job->started_at, DF_SECOND);
    add(self,
        df_arena_printf(self->arena, "%s %s", df_phase_name(view->latest->phase), df_rough_duration(self->arena, age)));
}

const char *df_status_line(df_arena *arena, const df_view *view, size_t width) {
    line self = {arena, "", width};
    double progress = df_sample_progress(view->job->plan, view->latest);
    if (progress > 0)
        add_progress(&self, view, progress);
    else
        add_age(&self, view);
    add_rows(&self, view);
    uint64_t checkpoint = view->latest->checkpoints.last_completed.number;
    if (view->latest->keeps_checkpoints && checkpoint)
        add(&self, df_arena_printf(arena, "checkpoint %s", df_whole_count(arena, checkpoint)));
    return self.text;
}
