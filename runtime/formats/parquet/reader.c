/* A row group is cut into stripes, and a stripe into chunks. Each column of a stripe is unpacked once, by whichever
 * thread comes first, and then each thread assembles the rows of its own chunk. A column's stripes must be unpacked in
 * order, but columns and row groups are independent. So a thread that would have to wait unpacks something further on,
 * and memory does not grow with the size of a row group. */
#include <assert.h>
#include <pthread.h>

#include "runtime/formats/parquet/assemble.h"
#include "runtime/formats/parquet/parquet.h"

enum { FEWEST_CHUNKS_IN_A_STRIPE = 8, MOST_CHUNKS_IN_A_STRIPE = 64, ROWS_WORTH_A_STRIPE = 2048 };
/* However narrow they are, each may be rejected, and then has a long reason. */
enum { MOST_ROWS_IN_A_CHUNK = 16 << 10 };
/* As estimated from the footer. */
enum { MOST_BYTES_AHEAD = 64 << 20, LEAST_STRIPE_BYTES = 256 << 10 };

typedef struct Lane {
    parquet_unpacker unpacker;
    uint64_t next_row; /* In the group: where the next stripe to be unpacked starts. */
    bool is_busy;
} Lane;

/* A row group that is being read. */
typedef struct Group {
    const parquet_group *group;
    uint64_t row_bytes, chunk_rows, stripe_rows;
    uint64_t rows_unstriped;
    size_t stripe_count; /* That the reader has. */
    Lane lanes[];
} Group;

/* What stripes need for as long as their rows last: those may point into the plan. */
typedef struct Shared {
    atomic_uint user_count;
    df_arena arena;
    parquet_footer footer;
    parquet_allowance allowance;
} Shared;

/* The reader lets go of it once all its chunks are assembled, and those once they have been run. */
typedef struct Stripe {
    atomic_uint user_count;
    Shared *shared;
    struct Stripe *next;
    Group *group;
    uint64_t first_row; /* In the file. */
    size_t row_count, rows_unassembled;
    size_t columns_unbegun, columns_unfinished;
    size_t likely_column; /* Where to start looking for work. */
    const df_status *failure;
    size_t failed_column;
    parquet_vector vectors[];
} Stripe;

typedef struct Reader {
    df_random_input input;
    atomic_size_t *open_columns;
    Shared *shared;
    size_t column_count, chunk_bytes;

    pthread_mutex_t lock;
    pthread_cond_t progress;
    Stripe *oldest, **end;
    uint64_t next_row; /* The first in no stripe. */
    int64_t next_group;
    Group *open_group; /* NULL between groups. */
} Reader;

static void release_shared(Shared *shared) {
    if (--shared->user_count) return;
    df_arena_free(&shared->arena);
    df_free(shared);
}

static void release_stripe(Stripe *stripe) {
    if (--stripe->user_count) return;
    for (size_t i = 0; i < stripe->shared->footer.plan.column_count; i++) df_parquet_vector_free(&stripe->vectors[i]);
    release_shared(stripe->shared);
    df_free(stripe);
}

/* What a chunk holds until its rows have been run. */
typedef struct Loan {
    Stripe *stripe;
    parquet_debt debt;
} Loan;

static void give_back(void *memory) {
    Loan *loan = memory;
    df_parquet_repay(&loan->debt);
    release_stripe(loan->stripe);
    df_free(loan);
}

static void free_group(const Reader *reader, Group *group) {
    for (size_t i = 0; i < reader->column_count; i++) {
        df_parquet_unpacker_free(&group->lanes[i].unpacker);
        df_status_clear(&group->lanes[i].unpacker.pages.status);
    }
    df_free(group);
}

static uint64_t estimate_row_bytes(const parquet_plan *plan, const parquet_group *group) {
    double bytes = 0;
    for (size_t i = 0; i < plan->column_count; i++) {
        const parquet_column *column = plan->columns[i];
        size_t item_size = column->leaf->repetition && column->type ? column->type->size : 0;
        bytes += (double)group->chunks[i].bytes + (double)group->chunks[i].entry_count * (double)item_size;
    }
    bytes /= (double)group->row_count;
    return plan->row.type->size + 1 + (bytes < MOST_BYTES_AHEAD ? (uint64_t)bytes : MOST_BYTES_AHEAD);
}

static Group *open_next_group(Reader *reader) {
    const parquet_footer *footer = &reader->shared->footer;
    const parquet_group *next;
    do next = DF_ITEMS(const parquet_group, footer->groups) + reader->next_group++;
    while (next->first_row + next->row_count <= reader->next_row);

    Group *group = df_allocate(sizeof *group + reader->column_count * sizeof(Lane));
    uint64_t skipped = reader->next_row - next->first_row;
    *group = (Group){next, estimate_row_bytes(&footer->plan, next), .rows_unstriped = next->row_count - skipped};
    group->chunk_rows = (uint64_t)df_least((int64_t)(reader->chunk_bytes / group->row_bytes) + 1, MOST_ROWS_IN_A_CHUNK);
    int64_t chunks = df_least(ROWS_WORTH_A_STRIPE / (int64_t)group->chunk_rows, MOST_CHUNKS_IN_A_STRIPE);
    if (group->chunk_rows == 1) chunks = 0; /* Its rows may be of any size. */
    group->stripe_rows = group->chunk_rows * (uint64_t)df_greatest(chunks, FEWEST_CHUNKS_IN_A_STRIPE);
    for (size_t i = 0; i < reader->column_count; i++) {
        group->lanes[i].unpacker.pages = (parquet_pages){
            &reader->input, reader->open_columns, &reader->shared->allowance, next, .column = footer->plan.columns[i]};
        group->lanes[i].next_row = skipped;
    }
    return group;
}

/* NULL at the end of the file. */
static Stripe *add_stripe(Reader *reader) {
    if (reader->next_row == reader->shared->footer.summary.row_count) return NULL;
    Group *group = reader->open_group ? reader->open_group : open_next_group(reader);
    size_t columns = reader->column_count;
    size_t rows = group->rows_unstriped < group->stripe_rows ? group->rows_unstriped : group->stripe_rows;
    Stripe *stripe = df_allocate(sizeof *stripe + columns * sizeof(parquet_vector));
    *stripe =
        (Stripe){1, reader->shared, NULL, group, reader->next_row, rows, rows, columns, .columns_unfinished = columns};
    reader->shared->user_count++;
    reader->next_row += rows;
    group->stripe_count++;
    group->rows_unstriped -= rows;
    reader->open_group = group->rows_unstriped ? group : NULL;
    *reader->end = stripe;
    reader->end = &stripe->next;
    return stripe;
}

static void drop_stripe(Reader *reader, Stripe *stripe) {
    Stripe **link = &reader->oldest;
    for (; *link != stripe; link = &(*link)->next) assert(*link);
    if (!(*link = stripe->next)) reader->end = link;
    if (!--stripe->group->stripe_count && stripe->group != reader->open_group) free_group(reader, stripe->group);
    release_stripe(stripe);
}

static Stripe *stripe_with(Reader *reader, uint64_t row) {
    Stripe *stripe = reader->oldest;
    while (stripe && stripe->first_row + stripe->row_count <= row) stripe = stripe->next;
    return stripe ? stripe : add_stripe(reader);
}

/* A restored job may start in the middle of a group. */
static bool skip_to(parquet_unpacker *unpacker, uint64_t row, size_t step) {
    bool is_sound = true;
    while (is_sound && unpacker->rows_done < row) {
        parquet_vector skipped = {0};
        is_sound =
            df_parquet_unpack(unpacker, row - unpacker->rows_done < step ? row - unpacker->rows_done : step, &skipped);
        df_parquet_vector_free(&skipped);
    }
    return is_sound;
}

/* Lets go of the lock meanwhile. */
static void unpack(Reader *reader, Stripe *stripe, size_t column) {
    Group *group = stripe->group;
    Lane *lane = &group->lanes[column];
    parquet_unpacker *unpacker = &lane->unpacker;
    lane->is_busy = true;
    stripe->columns_unbegun--;
    stripe->likely_column = column + 1;
    pthread_mutex_unlock(&reader->lock);
    bool is_unpacked = skip_to(unpacker, lane->next_row, group->stripe_rows) &&
                       df_parquet_unpack(unpacker, stripe->row_count, &stripe->vectors[column]);
    if (unpacker->rows_done == group->group->row_count) df_parquet_unpacker_free(unpacker);
    pthread_mutex_lock(&reader->lock);
    lane->is_busy = false;
    lane->next_row += stripe->row_count;
    stripe->columns_unfinished--;
    if (!is_unpacked && (!stripe->failure || column < stripe->failed_column)) {
        stripe->failure = &unpacker->pages.status;
        stripe->failed_column = column;
    }
    pthread_cond_broadcast(&reader->progress);
}

static bool unpack_any_column(Reader *reader, Stripe *stripe) {
    uint64_t first_row = stripe->first_row - stripe->group->group->first_row;
    for (size_t i = 0; stripe->columns_unbegun && i < reader->column_count; i++) {
        size_t column = (stripe->likely_column + i) % reader->column_count;
        const Lane *lane = &stripe->group->lanes[column];
        if (lane->is_busy || lane->next_row != first_row) continue;
        unpack(reader, stripe, column);
        return true;
    }
    return false;
}

/* Does the most urgent work that no other thread is doing. False if there is none near. */
static bool unpack_something(Reader *reader, const Stripe *wanted) {
    const parquet_allowance *allowance = &reader->shared->allowance;
    bool is_short_of_room = allowance->left < allowance->whole / 4 * 3; /* The footer's sizes may mislead. */
    uint64_t bytes_ahead = 0, spare_bytes = reader->column_count * df_parquet_spare_bytes(*reader->open_columns);
    for (Stripe *stripe = reader->oldest; stripe; stripe = stripe->next ? stripe->next : add_stripe(reader)) {
        uint64_t bytes = stripe->row_count * stripe->group->row_bytes;
        if (stripe->first_row > wanted->first_row)
            bytes_ahead += bytes > LEAST_STRIPE_BYTES ? bytes : LEAST_STRIPE_BYTES;
        if (bytes_ahead > MOST_BYTES_AHEAD || bytes_ahead > spare_bytes || (bytes_ahead && is_short_of_room)) break;
        if (unpack_any_column(reader, stripe)) return true;
    }
    return false;
}

static uint64_t claim(void *opened, uint64_t first_row) {
    Reader *reader = opened;
    pthread_mutex_lock(&reader->lock);
    const Stripe *stripe = stripe_with(reader, first_row);
    uint64_t end = first_row + stripe->group->chunk_rows, most = stripe->first_row + stripe->row_count;
    pthread_mutex_unlock(&reader->lock);
    return end < most ? end : most;
}

static bool read_rows(void *opened, uint64_t first_row, size_t row_count, df_chunk *chunk, df_status *status) {
    Reader *reader = opened;
    Loan *loan = df_allocate(sizeof *loan);
    pthread_mutex_lock(&reader->lock);
    Stripe *stripe = stripe_with(reader, first_row);
    while (stripe->columns_unfinished)
        if (!unpack_something(reader, stripe)) pthread_cond_wait(&reader->progress, &reader->lock);
    if (stripe->failure) df_fail_with(status, stripe->failure);
    stripe->user_count++;
    *loan = (Loan){stripe, {.lender = &reader->shared->allowance}};
    chunk->loan = (df_loan){loan, give_back};
    stripe->rows_unassembled -= row_count;
    if (!stripe->rows_unassembled) drop_stripe(reader, stripe);
    pthread_mutex_unlock(&reader->lock);
    if (status->code) return false;
    df_parquet_assemble(&reader->shared->footer.plan, stripe->vectors, first_row - stripe->first_row, row_count,
                        &loan->debt, chunk);
    return true;
}

static void close_reader(void *opened) {
    Reader *reader = opened;
    while (reader->oldest) drop_stripe(reader, reader->oldest);
    if (reader->open_group) free_group(reader, reader->open_group);
    release_shared(reader->shared);
    *reader->open_columns -= reader->column_count;
    pthread_cond_destroy(&reader->progress);
    pthread_mutex_destroy(&reader->lock);
    df_free(reader);
}

static void *open_reader(const void *memory, df_random_input input, uint64_t first_row, size_t chunk_bytes,
                         df_input_summary *summary, df_status *status) {
    const parquet_codec *codec = memory;
    Reader *reader = df_allocate(sizeof *reader);
    Shared *shared = df_allocate(sizeof *shared);
    shared->user_count = 1;
    shared->allowance.left = shared->allowance.whole = df_allowance_for(input.size);
    *reader = (Reader){input,
                       codec->open_columns,
                       shared,
                       .chunk_bytes = chunk_bytes,
                       .lock = PTHREAD_MUTEX_INITIALIZER,
                       .progress = PTHREAD_COND_INITIALIZER,
                       .end = &reader->oldest,
                       .next_row = first_row};
    if (!df_parquet_read_footer(&shared->arena, &input, codec->row, &shared->footer, status)) {
        close_reader(reader);
        return NULL;
    }
    reader->column_count = shared->footer.plan.column_count;
    *reader->open_columns += reader->column_count;
    *summary = shared->footer.summary;
    return reader;
}

const df_indexed_reading df_parquet_reading = {open_reader, claim, read_rows, close_reader};
