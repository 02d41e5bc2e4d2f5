#include "runtime/operators/faults.h"

#include <dflow/job.h>
#include <dflow/json.h>

enum { MOST_ROW_BYTES_SHOWN = 2000 };

bool df_stage_fail_in_merge(df_stage *stage) {
    return df_fail(&stage->status, DF_BAD_DATA, "%s: %s\n  while merging the partial aggregates of `%s`",
                   stage->context.fault.place, stage->context.fault.message, stage->plan->name);
}

void df_stage_report_fault(df_stage *stage, const df_type *type, const void *row) {
    if (!type) {
        df_fail(&stage->status, DF_BAD_DATA, "%s: %s", stage->context.fault.place, stage->context.fault.message);
        return;
    }
    df_buffer json = {0};
    df_json_write(&json, type, row);
    size_t shown = json.size < MOST_ROW_BYTES_SHOWN ? json.size : MOST_ROW_BYTES_SHOWN;
    while (shown < json.size && (json.data[shown] & 0xc0) == 0x80) shown--;
    df_fail(&stage->status, DF_BAD_DATA, "%s: %s\n  row: %.*s%s", stage->context.fault.place,
            stage->context.fault.message, (int)shown, json.data, shown < json.size ? "..." : "");
    df_buffer_free(&json);
}
