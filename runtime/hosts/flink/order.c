#include "runtime/hosts/flink/order.h"

#include "runtime/connectors/connector.h"

static bool goes_by_arrival(const df_keyed_plan *keyed) {
    const df_operator *kind = keyed->kind;
    return !keyed->in_time_order &&
           (kind == &df_dedupe || kind == &df_running || kind == &df_counting_windows || kind == &df_user_operator);
}

static bool shows_after(const df_job_plan *job, uint32_t stage) {
    for (const df_edge_plan *edge = job->edges; edge < job->edges + job->edge_count; edge++) {
        if (edge->from != stage || !edge->in_order) continue;
        const df_stage_plan *next = &job->stages[edge->to];
        if (next->calls == &df_sink_stage && !next->sink.connector->commits_as_it_goes) return true;
        if (next->calls == &df_keyed_stage && goes_by_arrival(&next->keyed)) return true;
        if (next->calls == &df_rows_stage && shows_after(job, edge->to)) return true;
    }
    return false;
}

bool df_order_of_splits_shows(const df_job_plan *job, uint32_t source) {
    const df_source_plan *plan = &job->stages[source].source;
    for (uint32_t i = 0; i < plan->branch_count; i++)
        if (df_branch_has_lag(&plan->branches[i]) && !plan->branches[i].by_clock) return false;
    return shows_after(job, source);
}
