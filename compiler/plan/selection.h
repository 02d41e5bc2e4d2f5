/* Decides what a source's loop does for a block of rows before it runs them through the chain. A filter that keeps rows
 * at random costs a mispredicted branch for many of them, so one that comes first lists the rows that it keeps. A
 * lookup that comes next then has their matches fetched from memory together. Neither may fault or be seen to run
 * early. */
#pragma once

#include "compiler/plan/plan.h"

void plan_selections(Plan *plan);
