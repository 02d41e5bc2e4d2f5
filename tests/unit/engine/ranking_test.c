/* The ranking's heaps must answer as a look at every split would, whatever a sequencer does to the splits. */
#include "tests/unit/unit.h"

#include <stdlib.h>

#include "runtime/engine/sources/ranking.h"

enum { SPLITS = 40, SEEDS = 30, STEPS = 3000, IDLE = 20 };

typedef struct trial {
    unsigned seed;
    df_arena arena;
    df_stage_plan source;
    df_ranking ranking;
    df_split_name names[SPLITS];
    df_split *splits[SPLITS];
    uint32_t split_count;
    df_search newest;
    uint64_t piece_count;
} trial;

static int below(trial *self, int limit) { return rand_r(&self->seed) % limit; }

static bool is_worth_a_try(const df_split *split, df_search search) {
    bool is_asleep =
        split->wait.descriptor < 0 && split->wait.until != DF_END_OF_TIME && search.now < split->wait.until;
    return !split->busy && !split->fully_claimed && split->tried_in < search.number && !is_asleep &&
           split->milestones[0] <= search.slowest;
}

static bool goes_before(const df_ranking *ranking, const df_split *split, const df_split *other) {
    int32_t branch = ranking->pacing_branch;
    if (branch >= 0 && split->clocks[branch].watermark != other->clocks[branch].watermark)
        return split->clocks[branch].watermark < other->clocks[branch].watermark;
    return !df_ranking_is_in_sequence(ranking) && split->last_piece < other->last_piece;
}

static df_split *plain_choice(const trial *self, df_search search) {
    df_split *chosen = NULL;
    for (df_split *const *split = self->splits; split < self->splits + self->split_count; split++)
        if (is_worth_a_try(*split, search) && (!chosen || goes_before(&self->ranking, *split, chosen))) chosen = *split;
    return chosen;
}

static int64_t plain_slowest(const trial *self, uint32_t branch) {
    int64_t least = DF_END_OF_TIME;
    for (df_split *const *split = self->splits; split < self->splits + self->split_count; split++)
        if ((*split)->connection && !df_split_is_idle(*split, &self->source.source.branches[branch]))
            least = df_least(least, (*split)->clocks[branch].watermark);
    return least;
}

static void open_split(trial *self) {
    uint32_t id = self->split_count++;
    self->names[id] = (df_split_name){.id = id, .source = &self->source};
    self->splits[id] = df_split_new(&self->arena, &self->names[id]);
    self->splits[id]->connection = self;
    df_ranking_add(&self->ranking, self->splits[id]);
}

static void end_claim(trial *self, df_split *split, df_search search) {
    split->busy = false;
    split->wait = DF_UNTIL_WOKEN;
    split->quiet_for = 0;
    if (below(self, 2)) {
        split->fully_claimed = !below(self, 30);
        split->unconfirmed_count++;
        split->last_piece = self->piece_count++;
    } else {
        split->wait.descriptor = below(self, 2) - 1;
        if (below(self, 4)) split->wait.until = search.now + below(self, 100);
        if (search.number > split->tried_in) split->tried_in = search.number;
        split->quiet_for = below(self, 2 * IDLE);
    }
    df_ranking_note_claim(&self->ranking, split);
}

/* A search that let go of the lock may go on after a later one has begun. */
static void begin_claim(trial *self) {
    self->newest.number += !below(self, 3);
    self->newest.now += below(self, 4);
    df_search search = {self->newest.number - (uint64_t)below(self, 2), self->newest.now - below(self, 3),
                        below(self, 2) ? DF_END_OF_TIME : below(self, 100)};
    df_split *split = df_ranking_choose(&self->ranking, search);
    assert_ptr_equal(split, plain_choice(self, search));
    if (split) split->busy = true;
    if (split && below(self, 4)) end_claim(self, split, search);
}

static void confirm_piece(trial *self, df_split *split) {
    for (uint32_t i = 0; i < self->source.source.branch_count; i++)
        split->clocks[i].watermark = df_greatest(split->clocks[i].watermark, 0) + below(self, 8);
    df_split_add_milestone(split, split->clocks[0].watermark);
    if (!--split->unconfirmed_count && split->fully_claimed) split->connection = NULL;
}

static void take_step(trial *self) {
    if (!self->split_count || (self->split_count < SPLITS && !below(self, 40))) open_split(self);
    df_split *split = self->splits[below(self, (int)self->split_count)];
    if (split->busy)
        end_claim(self, split, self->newest);
    else if (split->unconfirmed_count)
        confirm_piece(self, split);
    else
        begin_claim(self);
    uint32_t branch = (uint32_t)below(self, 2);
    assert_int_equal(df_ranking_slowest(&self->ranking, branch), plain_slowest(self, branch));
}

static void assert_agrees(int64_t lag, bool has_partitions) {
    const df_source_connector connector = {.has_partitions = has_partitions};
    const df_branch branches[] = {{DF_BRANCH_TIMED, .lag = lag, .idle = IDLE}, {DF_BRANCH_TIMED, .lag = lag}};
    for (unsigned seed = 1; seed <= SEEDS; seed++) {
        trial self = {seed, .source.source = {&connector, .branches = branches, .branch_count = DF_COUNT(branches)},
                      .newest.number = 2};
        df_ranking_open(&self.ranking, &self.source.source);
        for (int step = 0; step < STEPS; step++) take_step(&self);
        assert_true(self.piece_count > SPLITS);
        df_ranking_close(&self.ranking);
        df_arena_free(&self.arena);
    }
}

static void files_without_a_lag_go_in_sequence(void **state) {
    (void)state;
    assert_agrees(DF_NO_LAG, false);
}

static void partitions_without_a_lag_go_in_turn(void **state) {
    (void)state;
    assert_agrees(DF_NO_LAG, true);
}

static void with_a_lag_the_furthest_behind_goes_first(void **state) {
    (void)state;
    assert_agrees(1, false);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_without_a_lag_go_in_sequence),
        cmocka_unit_test(partitions_without_a_lag_go_in_turn),
        cmocka_unit_test(with_a_lag_the_furthest_behind_goes_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
