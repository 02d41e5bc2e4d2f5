/* The first loop of a source stage: from a claimed piece to its rows and their times. It has no effects beyond the
 * piece, and a failure waits there, because the piece may yet prove to have been cut in the wrong place. */
#pragma once

#include "runtime/engine/sources/sequencer.h"

typedef struct df_decoded_piece {
    df_piece piece;
    df_buffer joined;     /* The text, if the piece before left something over. */
    df_timed_rows *timed; /* For each branch. */
    df_status failure;    /* Of reading, or a fault on the way to `eventTime`. */
} df_decoded_piece;

void df_decoded_piece_init(df_decoded_piece *decoded, df_stage *stage);
void df_decoded_piece_free(df_decoded_piece *decoded, const df_stage *stage);

/* All three post the piece. The last goes on with one that was full, whose rows have been run. */
void df_read_and_decode(df_stage *stage, void *decoder, df_decoded_piece *decoded);
void df_decode_again(df_stage *stage, void *decoder, df_decoded_piece *decoded);
void df_decode_more(df_stage *stage, void *decoder, df_decoded_piece *decoded);

/* The first unreadable record that stops the job, or NULL. */
const df_unreadable *df_fatal_record(const df_chunk *chunk);
