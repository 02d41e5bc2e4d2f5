#include "runtime/engine/meter.h"

#include <dflow/aggregate.h>

void df_meter_open(df_meter *meter, uint32_t output_count) {
    *meter =
        (df_meter){.rows_sent = df_allocate(output_count * sizeof *meter->rows_sent), .watermark = DF_START_OF_TIME};
}

void df_meter_close(df_meter *meter) {
    df_free(meter->rows_sent);
    df_buffer_free(&meter->key_sample.keys);
}

static void sample_keys(df_key_sample *sample, const df_stage_calls *calls, const df_stage *stage, df_cursor batch) {
    sample->unsampled_bytes += (uint64_t)(batch.end - batch.next);
    if (!sample->is_wanted) return;
    for (; sample->count < DF_SAMPLED_KEYS && df_cursor_more(&batch); sample->count++) {
        df_sampled_key head;
        df_str key = calls->next_key(stage, &batch, &head.hash);
        head.size = key.size;
        df_buffer_append(&sample->keys, &head, sizeof head);
        if (key.size <= DF_LONGEST_SAMPLED_KEY) df_buffer_append(&sample->keys, key.data, key.size);
    }
    if (sample->count < DF_SAMPLED_KEYS) return;
    sample->weight = sample->unsampled_bytes;
    sample->unsampled_bytes = 0;
    sample->is_wanted = false;
}

void df_meter_note_batch(df_meter *meter, const df_stage_calls *calls, const df_stage *stage, df_cursor batch,
                         uint64_t row_count) {
    meter->rows_in_hand = row_count;
    if (calls->next_key) sample_keys(&meter->key_sample, calls, stage, batch);
}

static void measure_state(df_meter *meter, const df_stage_calls *calls, const df_stage *stage) {
    bool is_wanted = DF_PEEK(meter->wants_state_bytes);
    DF_POKE(meter->is_state_stale, !is_wanted);
    if (!is_wanted) return;
    DF_POKE(meter->wants_state_bytes, false);
    DF_POKE(meter->state_bytes, calls->state_bytes(stage));
}

void df_meter_note_call(df_meter *meter, const df_stage_calls *calls, const df_stage *stage) {
    DF_POKE(meter->rows_taken, DF_PEEK(meter->rows_taken) + meter->rows_in_hand);
    meter->rows_in_hand = 0;
    for (uint32_t i = 0; i < stage->output_count; i++) {
        const df_output *output = &stage->outputs[i];
        DF_POKE(meter->rows_sent[i], output->row_count + (output->combiner ? output->combiner->rows_added : 0));
    }
    DF_POKE(meter->watermark, stage->watermark);
    if (calls->state_bytes) measure_state(meter, calls, stage);
}
