#include "compiler/plan/inlining.h"

enum { MOST_INLINED_STEPS = 16 };

static size_t cut_steps(Steps steps);

/* Returns how many steps it adds to the function that calls it. */
static size_t cut_step(Step *step) {
    size_t size = 1 + cut_steps(step->next) + cut_steps(step->late);
    step->is_called = size > MOST_INLINED_STEPS;
    return step->is_called ? 0 : size;
}

static size_t cut_steps(Steps steps) {
    size_t size = 0;
    vec_each (step, steps) {
        size_t added = cut_step(*step);
        (*step)->is_called |= size + added > MOST_INLINED_STEPS;
        if (!(*step)->is_called) size += added;
    }
    return size;
}

void plan_inlining(Plan *plan) {
    vec_each (stage, plan->stages) {
        cut_steps((*stage)->next);
        cut_steps((*stage)->keyed.late);
        vec_each (branch, (*stage)->branches) {
            cut_steps((*branch)->next);
            if ((*branch)->first_loop) cut_step((*branch)->first_loop);
        }
    }
}
